"""Where pypinyin's dictionaries lack today's mainland reading. The lists are model-labelled."""

from dfsmn_tts.text.rules import table

USUAL = table("""
咋=za3; 抡=lun1; 颇=po1; 框=kuang4; 扛=kang2; 嗲=dia3; 崴=wai3; 沤=ou4; 哒=da1; 瘙=sao4; 咂=za1;
攒=zan3; 倔=jue4; 涧=jian4; 哮=xiao4; 汗=han4; 泡=pao4; 鲫=ji4; 粘=zhan1; 弄=nong4; 谁=shei2;
薄=bao2; 肚=du4; 帖=tie3; 楞=leng4; 卡=ka3; 蹲=dun1; 姥=lao3; 佛=fo2; 熬=ao2; 甚=shen4
""")
PHRASES = table("""
照片=zhao4 pian4; 相片=xiang4 pian4; 肚子=du4 zi5; 旋风=xuan4 feng1; 颇为=po1 wei2;
散打=san3 da3; 问卷=wen4 juan4; 卷起=juan3 qi3; 卷帘=juan3 lian2; 撒网=sa1 wang3;
框架=kuang4 jia4; 发簪=fa4 zan1; 哮喘=xiao4 chuan3; 很差=hen3 cha4; 太差=tai4 cha4;
遛弯=liu4 wan1; 中枪=zhong4 qiang1; 得当=de2 dang4; 量身=liang2 shen1; 麻将=ma2 jiang4;
塞入=sai1 ru4; 圈养=juan4 yang3; 猪圈=zhu1 juan4; 卡住=qia3 zhu4; 乡长=xiang1 zhang3;
会长=hui4 zhang3; 总长=zong3 chang2; 绵长=mian2 chang2; 曝光=bao4 guang1; 哀乐=ai1 yue4;
重回=chong2 hui2; 着实=zhuo2 shi2; 只得=zhi3 de2; 毫发=hao2 fa4; 露出=lu4 chu1; 露面=lou4 mian4;
露馅=lou4 xian4; 露脸=lou4 lian3; 黏合=nian2 he2; 时差=shi2 cha1; 温差=wen1 cha1; 反差=fan3 cha1;
差价=cha1 jia4; 重载=chong2 zai4; 查查=cha2 cha2; 当天=dang4 tian1; 朝九晚五=zhao1 jiu3 wan3 wu3;
不应=bu4 ying1; 应付=ying4 fu4; 挑剔=tiao1 ti5; 舍施=she3 shi1; 仍为=reng2 wei2;
为证=wei2 zheng4; 胸闷=xiong1 men1; 回帖=hui2 tie3; 发帖=fa1 tie3; 空房=kong1 fang2;
调制=tiao2 zhi4; 调试=tiao2 shi4; 调色=tiao2 se4; 调参=tiao2 can1; 弹窗=tan2 chuang1;
弹出=tan2 chu1; 弹幕=dan4 mu4; 行距=hang2 ju4; 行号=hang2 hao4; 行数=hang2 shu4;
重名=chong2 ming2; 重启=chong2 qi3; 重命名=chong2 ming4 ming2; 还款=huan2 kuan3; 还贷=huan2 dai4;
长按=chang2 an4; 长胖=zhang3 pang4; 长肉=zhang3 rou4; 种草=zhong4 cao3; 种菜=zhong4 cai4;
干饭=gan4 fan4; 干活=gan4 huo2; 吹干=chui1 gan1; 烘干=hong1 gan1; 有空=you3 kong4;
没空=mei2 kong4; 内卷=nei4 juan3; 炸鸡=zha2 ji1; 炸酱=zha2 jiang4; 切菜=qie1 cai4;
切片=qie1 pian4; 切块=qie1 kuai4; 晕车=yun4 che1; 脱发=tuo1 fa4; 染发=ran3 fa4; 护发=hu4 fa4;
抽中=chou1 zhong4; 选中=xuan3 zhong4; 背锅=bei1 guo1; 倒车=dao4 che1; 倒水=dao4 shui3;
倒计时=dao4 ji4 shi2; 睡个觉=shui4 ge4 jiao4; 一觉=yi1 jiao4; 网吧=wang3 ba1; 所得=suo3 de2;
倒是=dao4 shi4; 重设=chong2 she4; 重办=chong2 ban4; 时间差=shi2 jian1 cha1; 晕过去=yun1 guo4 qu4;
上调=shang4 tiao2; 上行=shang4 xing2; 出血=chu1 xue4; 好强=hao4 qiang2; 大嚼=da4 jiao2;
只当=zhi3 dang4; 多劳多得=duo1 lao2 duo1 de2; 一觉醒来=yi1 jiao4 xing3 lai2; 大都会=da4 du1 hui4;
大都市=da4 du1 shi4
""")
NOT_PHRASES = frozenset(
    """
    一行 三行 一卷 还给 一晃 落了 转转 行行 得了 都会 了得 着数 得数 心切 一得 一干 不干 干点 不当
    不中 没过 蒙着 点着 累着 尽着 和了 的当 在教 就教 朝会 调人 藏人 长毛 长虫 好问 大都 落下
    """.split()
)
"""More often two words, which the context must settle."""
