package sender

import (
	"strings"

	"bayesmilter/internal/lookalike"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// nameWords spells words as [nameKey] does.
func nameWords(words string) map[string]bool { return setOf(lookalike.Skeleton(words)) }

var listHosts = setOf("lists list listserv mailman groups googlegroups freelists vger")

var automatedUsers = strings.Fields(`noreply donotreply notif notify alert automat mailer bounce invit calendar comment
	jira confluence gitlab bugzilla ticket messag reply share`)

var (
	goBetweens = nameWords("via behalf through")
	titles     = nameWords("mr mrs ms miss dr prof sir phd jr ceo cfo coo cto vp chief executive financial officer president director chairman managing")

	firmWords = nameWords("bank inc ltd llc plc corp co gmbh ag sa group company com express store shop cloud statements")

	chineseTitles = strings.Fields(`董事长 副总经理 总经理 副总裁 总裁 财务总监 销售总监 总监 财务经理 销售经理 经理 主任 先生 女士 老师
		财务部 人事部 人力资源部 行政部 销售部 市场部 采购部 技术部`)

	roles = nameWords(`the of and my your no not do reply noreply mail email mailer daemon delivery system subsystem postmaster
		webmaster root cron admin administrator administration it hr human resources help desk helpdesk support technical tech
		customer client service services care success team department dept office info information contact sales marketing
		billing account accounts accounting payable receivable finance payroll invoice invoices order orders shipping purchasing
		security alert alerts notification notifications news newsletter update updates daily weekly center centre online
		reception recruiting careers jobs events legal operations manager scanner printer test user web site
		客服 客服中心 客户服务 客户服务中心 管理员 系统管理员 邮箱管理员 系统 系统通知 通知 财务 财务部 人事 人事部 人力资源 人力资源部
		行政 行政部 销售 销售部 市场部 采购 采购部 技术支持 技术部 办公室 前台 售后 招聘`)

	givenNames = nameWords(`james john robert michael mike william bill david dave richard joseph joe thomas tom charles chris
		christopher daniel dan matthew matt anthony mark paul steven steve andrew peter kevin brian george jason ryan eric alex ben sam
		mary patricia jennifer linda elizabeth barbara susan jessica sarah karen lisa nancy emily emma anna ann anne laura jane amy
		maria jose juan carlos luis ana jean marie pierre hans andreas stefan mohammed muhammad mohamed ahmed ali amit rahul raj priya
		wei fang na min jing li qiang lei jun yang yong yan jie tao ming chao ping gang hui hua yu xin bin bo hao peng feng lin
		伟 芳 娜 敏 静 丽 强 磊 军 洋 勇 艳 杰 娟 涛 明 超 霞 平 刚 辉 华 燕 玲 婷 鹏 飞 波 斌 浩 宇 鑫 峰 丹 萍 红 颖 健 俊 亮 帅 雪 倩
		秀英 桂英 秀兰 玉兰 桂兰 秀珍 凤英 玉珍 婷婷 建华`)

	familyNames = nameWords(`smith johnson williams brown jones miller davis wilson anderson taylor thomas moore martin jackson
		thompson white harris clark lewis robinson walker young allen king wright scott hill green adams baker hall evans roberts
		garcia rodriguez martinez hernandez lopez gonzalez perez sanchez silva santos muller mueller schmidt schneider
		khan ali ahmed singh kumar sharma patel nguyen tran kim park lee wong chan
		wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he lin gao luo
		王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 林 高 罗`)
)

// File name extensions.
var (
	programs = setOf(`exe scr com pif bat cmd vbs vbe js jse wsf wsh hta lnk msi msp msc msu cpl jar jnlp ps1 reg scf chm xll
		appx appxbundle msix msixbundle appinstaller application appref-ms gadget settingcontent-ms diagcab command`)
	scripts  = setOf("js jar ps1 bat cmd reg")                   // the programs that people who work together do send each other
	wrappers = setOf("htm html shtml xhtml svg iso img vhd url") // they open in something other than a viewer

	papers = setOf("pdf doc docx xls xlsx ppt pptx wps wav mp3")
	decoys = setOf("txt rtf csv odt jpg jpeg png gif tif tiff mp4 avi mov zip rar")
)
