"""What the signs are called."""

_ROWS = """
!！感叹号 "引号 #井号 $美元符号 %百分号 &和号 '单引号 (（左括号 )）右括号 *星号 +加号 ,，逗号
-减号 .点 /斜杠 :：冒号 ;；分号 <小于号 =等号 >大于号 ?？问号 @艾特 [【左方括号 \\反斜杠
]】右方括号 ^脱字符 _下划线 `反引号 {左花括号 |竖线 }右花括号 ~波浪号 。句号 、顿号 “左引号
”右引号 《左书名号 》右书名号 …省略号 —破折号
"""
CHARACTER_NAMES = {" ": "空格", "\t": "制表符", "\n": "换行"} | {
    sign: "".join(filter(str.isalpha, row))
    for row in _ROWS.split()
    for sign in row
    if not sign.isalpha()
}
