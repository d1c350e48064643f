"""The part that each word plays in an opinion.

A role is one letter, so that a clause is a short string and a rule is a regular expression over it.

    J  judges: 干净            j  judges in some places: 快        a  describes: 大
    N  a known aspect          n  any other noun                   K  an aspect or a judgement: 卫生
    P  who uses it: 孩子       m  a number or measure              H  好, which is also a degree word

The other roles are sections of data/grammar.txt, listed in `SECTION_ROLES`.
"""

import re

from topicmood.preprocessing.language import Tag

#: How many words a rule looks back.
REACH = 10

# Where a word is in two sections, the later one holds.
SECTION_ROLES = {
    "other": "x",
    "verb": "v",
    "noun": "n",
    "facet": "f",
    "nobody": "p",
    "filler": "F",
    "link": "L",
    "degree": "D",
    "excess": "X",
    "negation": "G",
    "unable": "U",
    "prone": "E",
    "particle": "l",
    "of": "e",
    "after": "S",
    "much": "M",
    "past": "R",
    "turn": "T",
    "and": "C",
    "than": "B",
    "wish": "W",
    "doubt": "Q",
    "grievance": "Z",
    "late": "Y",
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
        ("NnPf", Tag.NOUN),
        ("vL", Tag.VERB),
        ("Jja", Tag.ADJECTIVE),
        ("DXFEYZ", Tag.ADVERB),
        ("GU", Tag.NEGATION),
    ]
    for role in roles
}

# By the roles that they settle, rules that each rename one word by its neighbours. They apply in order.
RULES = {
    "H": [
        (r"H(?=[HJjaKM]|G[JjaH])", "D"),  # 好贵
        (r"(?<=v)H(?=[lRpnNv])", "x"),  # 装好了
        (r"H", "J"),
    ],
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
    "ja": [
        (r"(?<![DXG])J(?=(?:F?[DXG]{1,3})?a[le]{0,2}$)", "N"),  # 色差很大
        (r"(?<=G)a(?=[Jj])", "F"),  # 不大方便
        (r"(?<=[DXGE])[ja]", "J"),  # 很新
        (r"(?:(?<=N)|(?<=[DXG][FL]))(?:j|a(?!x))(?![mnv])", "J"),  # 发货快, 不觉得快
        (r"(?<=[nJ])[ja](?=[leS]{0,2}(?:$|[NTJ]))", "J"),  # 皮薄
        (r"(?<=[nFLeJ])[ja](?=[leS]{0,2}(?:$|T)|[lS])", "J"),  # 看着小
        (r"(?<![Ppv])j(?=[leS]{0,3}$|[lS])|(?<=[xpP])a(?=l?$)", "J"),  # 可以的
        (r"a(?=l?S)|(?<![^T])a(?=[le]{0,2}$)", "J"),  # 小了点
    ],
}
_COMPILED = [
    (re.compile(f"[{unsettled}]").search, [(re.compile(pattern).sub, role) for pattern, role in rules])
    for unsettled, rules in RULES.items()
]


def settle(roles: str) -> str:
    """A clause's roles, once each word that can play two has been given one."""
    for applies, rules in _COMPILED:
        if applies(roles):
            for rename, role in rules:
                roles = rename(role, roles)
    return roles
