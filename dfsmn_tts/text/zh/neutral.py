"""Where a syllable loses its tone, and where 儿 joins the one before.

The lists are model-labelled.
"""

_WORDS = """
东西 朋友 衣服 时候 地方 事情 意思 关系 知道 告诉 喜欢 明白 清楚 漂亮 麻烦 商量 休息 认识
觉得 记得 懂得 显得 值得 舍得 晓得 免得 省得 懒得 先生 学生 大夫 姑娘 丈夫 媳妇 亲戚 师傅
师父 老婆 闺女 女婿 外甥 丫头 家伙 伙计 裁缝 和尚 道士 护士 秀才 少爷 老爷 大爷 寡妇 奴才
眼睛 耳朵 头发 脑袋 嘴巴 下巴 尾巴 胳膊 屁股 眉毛 指甲 骨头 舌头 拳头 指头 巴掌 脊梁 唾沫
疙瘩 石头 木头 馒头 枕头 罐头 念头 苗头 甜头 码头 跟头 里头 外头 前头 后头 上头 豆腐 萝卜
葡萄 核桃 石榴 芝麻 蘑菇 馄饨 点心 粮食 庄稼 玻璃 钥匙 窗户 灯笼 帐篷 行李 包袱 扫帚 算盘
喇叭 琵琶 篱笆 棉花 狐狸 骆驼 苍蝇 蛤蟆 刺猬 畜生 牲口 月亮 云彩 消息 故事 名字 生意 买卖
力气 脾气 运气 福气 客气 和气 小气 秀气 本事 功夫 工夫 主意 动静 规矩 学问 见识 交情 毛病
笑话 相声 队伍 部分 首饰 名堂 差事 岁数 官司 志气 委屈 舒服 热闹 厉害 便宜 聪明 糊涂 暖和
凉快 痛快 勤快 结实 老实 踏实 扎实 壮实 马虎 含糊 模糊 别扭 窝囊 利索 啰嗦 哆嗦 机灵 大方
富余 打扮 打听 打算 打量 打发 收拾 招呼 折腾 琢磨 答应 应付 对付 吩咐 嘱咐 吆喝 唠叨 嘀咕
念叨 耽误 耽搁 糟蹋 欺负 吓唬 提防 伺候 使唤 张罗 凑合 掺和 搅和 合计 算计 比划 溜达 转悠
忽悠 晃悠 咳嗽 喷嚏 冤枉 抬举 巴结 稀罕 在乎 似的 什么 怎么 这么 那么 多么 要么 多少 人家
早上 晚上 里边 外边 上边 下边 前边 后边 父亲 母亲 葫芦 泥鳅 位置 样子
喉咙 菩萨 合同 动弹 栅栏 棺材 状元 应酬 姥爷 知识 困难 荒唐 嫁妆 风筝 勾搭 扫把 报复 蚂蚱 烟囱 弟兄
窟窿 照应 撺掇 姑父 姨父 思量 笤帚 簸箕 扁担 别人 麻利 爽快 清静 结巴 哑巴 秧歌 胡同
作坊 铺盖 包涵 挖苦 数落 摆布 捣鼓 体面 正经 富态 妖精 玫瑰 牡丹 高粱 荸荠 烧饼
"""
_NEUTRAL_ENDINGS = frozenset(_WORDS.split())
_DOUBLED = frozenset(
    "妈爸爷奶哥姐弟妹叔婶舅姑姥伯公婆太娃宝星猩谢看想试说听走问聊瞧等尝找坐玩逛歇谈爹嫂妞痒摸读写闻猜数查笑躺"
)
FULL_ZI = frozenset(
    """
    电子 分子 原子 离子 粒子 量子 质子 中子 因子 光子 男子 女子 王子 太子 天子 公子 君子 才子
    弟子 学子 父子 母子 孔子 孟子 老子 庄子 墨子 荀子 莲子 瓜子 精子 卵子 长子 次子 之子 独子
    养子 游子 孝子 浪子 赤子 骄子 棋子 甲子 臣子 皇子 诸子 孢子 爱子 生子 幼子 义子 世子 童子
    仙子 份子 松子
    """.split()
)
_FULL_ER = frozenset("女婴幼孤患胎健男育少妻生宠弃孙侄乳混血运低能瘫产养")


def is_toneless_suffix(word: str, tag: str, place: int) -> bool:
    """Such a syllable has no tone of its own to cite."""
    pair = word[max(0, place - 1) : place + 1]
    if len(pair) < 2:
        return False
    if pair[1] == "子":
        return place == len(word) - 1 and pair not in FULL_ZI and tag not in ("nr", "nz")
    is_infix = pair[1] == "得" and (place, len(word)) == (1, 3)  # 跑得快
    is_adverb = pair[1] == "地" and place == len(word) - 1 > 1 and tag in ("d", "z", "ad")
    return is_infix or is_adverb or pair[1] == "们" or (pair[0] == pair[1] and pair[0] in _DOUBLED)


def loses_tone(text: str, place: int, start: int, end: int) -> bool:
    """In speech, for a character of the word `text[start:end]`."""
    if text[place] == "个":  # as a measure word
        return (
            place > 0
            and text[place - 1] not in "整各"
            and text[place + 1 : end][:1] not in ("人", "性", "体", "别", "子")
        )
    if place == end - 1 > start and text[place - 1 : end] in ("出来", "出去", "过来"):
        return place > 1 and text[place - 2] not in "不得"  # after a verb: 拿出来
    return (
        place > start
        and text[place - 1 : place + 1] in _NEUTRAL_ENDINGS
        and (end - start <= 3 or place == end - 1)
    )


def is_erhua(before: str, following_in_word: str) -> bool:
    """For a 儿 that does not start a word of its own, such as 儿子."""
    return before not in _FULL_ER and following_in_word not in ("童", "子", "女", "科", "歌", "时")
