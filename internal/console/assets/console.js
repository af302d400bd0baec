// Every page works without this file. It adds the sliders, the keys, ticking many at once, moving progress bars and bookmarks.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A key presses the button, or enters the field, that names it.
function keys() {
  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select, textarea")) return;
    const target = all("[data-key]").find((e) => e.dataset.key === event.key?.toLowerCase());
    if (!target) return;
    event.preventDefault();
    if (target.matches("button")) target.click();
    else target.focus();
  });
}

// A page sends one form. A second press would answer for a mail that is not on screen yet.
function sendOnce() {
  const body = document.body;
  let timer;
  document.addEventListener("submit", (event) => {
    if (body.ariaBusy) event.preventDefault();
    body.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(() => (body.ariaBusy = null), 30000); // in case the visitor stopped the request
  });
  addEventListener("pageshow", () => (body.ariaBusy = null));
}

// Ticks outlast a look at one mail, a question and a reload, but not a visit to another section.
function ticking(form) {
  const boxes = all("[name=mail]", form);
  const kept = JSON.parse(sessionStorage.getItem("ticks"));
  if (kept?.page === location.search) for (const box of boxes) box.checked = kept.values.includes(box.value);
  const every = form.querySelector("#tick-all");
  let last;
  const show = () => {
    const values = boxes.filter((box) => box.checked).map((box) => box.value);
    const ticked = values.length;
    sessionStorage.setItem("ticks", JSON.stringify({ page: location.search, values }));
    every.checked = ticked === boxes.length;
    every.indeterminate = ticked > 0 && !every.checked;
    for (const count of all("[data-ticked]", form)) {
      count.textContent = ticked || "";
      count.closest("button").disabled = !ticked;
    }
  };
  form.addEventListener("click", (event) => {
    const at = boxes.indexOf(event.target);
    let range = event.target === every ? boxes : [];
    if (at >= 0) {
      if (event.shiftKey && last !== undefined) range = boxes.slice(Math.min(at, last), Math.max(at, last) + 1);
      last = at;
    }
    for (const box of range) box.checked = event.target.checked;
    if (event.target.type === "checkbox") show();
  });
  addEventListener("pageshow", show);
  show();
}

// The page that a job changes is loaded again when the job ends. Any other may hold a half-filled form.
async function following(jobs) {
  while (jobs.length) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const response = await fetch(`${document.body.dataset.root}/jobs`).catch(() => null);
    if (!response?.ok) return;
    const running = await response.json();
    jobs = jobs.filter((job) => {
      const state = running.find(({ id }) => id === Number(job.dataset.job));
      if (state?.total) {
        Object.assign(job.querySelector("progress"), { max: state.total, value: state.done });
        job.querySelector("output").textContent = `${state.done} / ${state.total}`;
      }
      if (state) return true;
      for (const e of all("progress, output, [data-while]", job)) e.hidden = e.dataset.while !== "finished";
      if (job.querySelector("a").pathname === location.pathname) location.reload();
      return false;
    });
  }
}

// Pointing at a feature, in the text or among the weights, shows it in both.
function pointing() {
  document.addEventListener("pointerover", (event) => {
    const feature = event.target.closest("[data-feature]")?.dataset.feature;
    for (const e of all("[data-feature]")) e.classList.toggle("pointed", e.dataset.feature === feature);
  });
}

// The server has counted the mail that reaches each tenth of a score. The sliders only look that up.
function thresholds(section) {
  const reach = JSON.parse(section.dataset.reach);
  const form = section.querySelector("form");
  const sliders = all(".slider", form).map((box) => {
    const zone = section.querySelector(`.zone[data-action=${box.dataset.action}]`);
    const input = box.querySelector("input");
    return { box, zone, input, start: input.valueAsNumber, off: zone.classList.contains("off"), moved: false };
  });
  const count = new Intl.NumberFormat("en");
  const percent = (share) => `${(100 * share).toPrecision(share > 0.995 ? 3 : share ? 2 : 1)}%`;

  function show({ box, zone, input, start, off, moved }) {
    const step = Math.round(10 * (input.value - input.min));
    const shows = (name) => box.querySelector(`[data-shows=${name}]`);
    shows("score").textContent = input.valueAsNumber === start ? input.defaultValue : input.valueAsNumber.toFixed(1);
    shows("all").textContent = count.format(reach.all[step]);
    shows("all-share").textContent = percent(reach.all[step] / section.dataset.mail);
    shows("ham").textContent = count.format(reach.ham[step]);
    shows("ham").classList.toggle("loss", reach.ham[step] > 0);
    shows("missed").textContent = count.format(section.dataset.spam - reach.spam[step]);
    const x = `${(100 * step) / (reach.all.length - 1)}%`;
    for (const [shape, name] of [["rect", "x"], ["text", "x"], ["line", "x1"], ["line", "x2"]]) zone.querySelector(shape).setAttribute(name, x);
    zone.classList.toggle("off", off && !moved);
  }

  // Each command must leave the thresholds ascending: those that fall go first, mildest
  // first, then those that rise, strongest first, and last those that were off.
  function showCommands() {
    const changed = sliders.filter((s) => (s.off ? s.moved : s.input.valueAsNumber !== s.start));
    const rises = (s) => s.input.valueAsNumber > s.start;
    const on = changed.filter((s) => !s.off);
    const lines = [...on.filter((s) => !rises(s)), ...on.filter(rises).reverse(), ...changed.filter((s) => s.off)].map(
      ({ box, input }) => `bayesmilter config set ${input.value < 0 ? "-- " : ""}actions.${box.dataset.action} ${input.valueAsNumber.toFixed(1)}`,
    );
    section.querySelector("#apply code").textContent = [...lines, "bayesmilter reload"].join("\n");
    section.querySelector("#apply").hidden = !lines.length;
    section.querySelector("#untouched").hidden = lines.length > 0;
  }

  form.addEventListener("input", (event) => {
    const at = sliders.findIndex((s) => s.input === event.target);
    const { input } = sliders[at];
    sliders[at].moved = true;
    // Thresholds ascend, so one pushes the others along, and leaves them room at the ends.
    input.value = Math.min(Math.max(input.value, Number(input.min) + at / 10), input.max - (sliders.length - 1 - at) / 10);
    sliders.forEach((other, i) => {
      const limit = input.valueAsNumber + (i - at) / 10;
      other.input.value = (i > at ? Math.max : Math.min)(other.input.value, limit);
      show(other);
    });
    showCommands();
  });
  form.addEventListener("reset", () => {
    for (const slider of sliders) {
      slider.input.value = slider.input.defaultValue;
      slider.moved = false;
      show(slider);
    }
    showCommands();
  });
}

// A plain address, such as a bookmark, leads on to the session. The server cannot do that, for it would
// take a cookie that every port gets. This storage belongs to our port alone.
function resume() {
  const { root } = document.body.dataset;
  const known = localStorage.getItem("root");
  if (root) localStorage.setItem("root", root);
  else if (!known || location.pathname === "/signin") return;
  else if (location.pathname.startsWith(known)) localStorage.removeItem("root");
  else location.replace(known + location.pathname.replace(/^\/s\/\w+/, "") + location.search);
}

keys();
sendOnce();
pointing();
if (!location.pathname.includes("/quarantine")) sessionStorage.removeItem("ticks");
all("#held").forEach(ticking);
following(all("[data-job]"));
all("#thresholds").forEach(thresholds);
resume();
// Back must ask the server, which knows whether the session has ended.
addEventListener("pageshow", (event) => event.persisted && location.reload());
