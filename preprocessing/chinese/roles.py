"""The roles of Chinese words, and their order.

Beside the common roles, Chinese has five that `settle` removes:

    K  an aspect or a judgement: 卫生      H  好, which is also a degree word
    M  an amount or a degree: 很多         R  a tense or an excess: 过          f  a facet: 程度
"""

from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.opinions.order import WordOrder
from topicmood.preprocessing.opinions.roles import settler

#: The sections of data/grammar.txt that give a role and are no class of `Grammar`.
SECTION_ROLES = {
    "other": "x",
    "verb": "v",
    "noun": "n",
    "facet": "f",
    "nobody": "p",
    "amount": "M",
    "past": "R",
}

#: By jieba's part of speech, or else its first letter. A word that jieba lacks has "", and is a noun.
JIEBA_ROLES = {
    flag: role
    for role, flags in {
        "n": ["", "n", "j", "b", "vn", "an"],
        "v": ["v", "l"],
        "a": ["a", "z", "i"],
        "F": ["d"],
        "m": ["m", "q"],
        "p": ["r", "t", "f", "s"],
        "l": ["y", "e"],
        "x": ["zg"],
    }.items()
    for flag in flags
}

TAGS = {
    role: tag
    for roles, tag in [
        ("NnPfO", Tag.NOUN),
        ("vL", Tag.VERB),
        ("JjaI", Tag.ADJECTIVE),
        ("DXFEYZ", Tag.ADVERB),
        ("GU", Tag.NEGATION),
    ]
    for role in roles
}

_RULES = {
    "H": [
        (r"H(?=[HJjaKM]|G[JjaH])", "D"),  # 好贵
        (r"(?<=v)H(?=[lRpnNv])", "x"),  # 装好了
        (r"H", "J"),
    ],
    "T": [(r"(?<=[Nn])T(?=F?[DXG]{0,2}[HJja])", "F")],  # 设施虽然旧
    "R": [(r"(?<![vL])R(?=[aj])", "X"), (r"R", "l")],  # 过长
    "E": [(r"E(?=[le]{0,2}$)", "J")],  # 清洗很容易
    "M": [
        (r"(?<=[Jja])M|(?<=[Jja]l)M", "S"),  # 便宜很多
        (r"M(?=e?N)", "J"),  # 很多赠品
        (r"M", "a"),
    ],
    "f": [(r"[KJjv](?=f)|(?<=[KJjvNn])f", "N")],  # 持久程度
    "K": [
        (r"K(?=[NnK]{0,2}[FLel]{0,3}[DXG]{1,3}F?[Jja])", "N"),  # 保湿很好
        (r"K(?=[FLe]{0,3}(?:[ja](?!n)|J[le]{0,3}$)|e?N(?!l?$))", "N"),  # 卫生一般, 保湿效果好
        (r"K", "J"),
    ],
    "jm": [(r"(?<=n)[jm](?=F{0,2}[DXG]{1,2}[Jja])", "n"), (r"(?<=m)j(?![Nne])", "m")],  # 芒果干很甜; 八折
    "ja": [
        (r"(?<![DXG])J(?=(?:F?[DXG]{1,3})?a[le]{0,2}$)", "N"),  # 色差很大
        (r"j(?=i)", "J"),  # 推荐它
        (r"(?<=G)a(?=[Jj])", "F"),  # 不大方便
        (r"(?<=[DXGE])[ja]", "J"),  # 很新
        (r"j(?=F{0,2}L$)", "J"),  # 问题仍然存在
        (r"(?:(?<=N)|(?<=[DXG][FL]))(?:j|a(?!x))(?![mnv])", "J"),  # 发货快, 不觉得快
        (r"(?<=[nJ])[ja](?=[leS]{0,2}(?:$|[NTJ]))", "J"),  # 皮薄
        (r"(?<=[nFLeJ])[ja](?=[leS]{0,2}(?:$|T)|[lS])", "J"),  # 看着小
        (r"(?<![Ppv])j(?=[leS]{0,3}$|[lS])|(?<=[xpP])a(?=l?$)", "J"),  # 可以的
        (r"j(?=S)|(?<=[Jv]v)j(?=l{0,2}$)", "J"),  # 干的不行; 随便用用可以
        (r"a(?=l?S)|(?<![^T])a(?=[le]{0,2}$)", "J"),  # 小了点
    ],
}

ORDER = WordOrder(
    settler(_RULES),
    aspects=[
        r"^T?[pim]{0,2}([Nn]{1,4})F{1,2}m[DJeC]*@",  # 它是一款很好的
        r"(?<![BC])([nN]?N)(?:[^NnP]{0,5}|[BC][^N]{1,4}|C(N)[^N]{0,3}|BN[^N]{0,3})[@&]",  # 发货速度也很快
        r"(?<![BCvxnlG])(N?n{1,2})(?:[FLel]{0,3}|v[eLl][FLl]{0,2})[@&]",  # 牛肉吃起来很香
        r"[@&][epi]{0,2}(N{1,2})(?![NnDXGFJ])",  # 很好的服务
        r"(?:@ea?|^@(?=[Nn]+$))([Nn]{1,4})(?![NnDXGFJ])",
        r"&l?[pim]{0,3}e?([Nn]{1,4})(?![NnDXGFJ])",
        r"([Nn]{1,3})C([Nn]{1,3})[FL]{0,3}[@&]",
        r"(?<![BNn])([Nn]{2,4})[FLelp]{0,3}[@&]",
    ],
    topics=[r"([Nn]{1,3})"],
    heading=r"[pm]{0,2}[Nnvae]{0,3}[Nn]",
    borrowing=r"i",
)
