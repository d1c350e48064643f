"""The part that each word plays in an opinion.

A role is one letter, so that a clause is a short string and a rule is a regular expression over it.

    J  judges: 干净            j  judges in some places: 快        a  describes: 大
    N  a known aspect          n  any other noun                   K  an aspect or a judgement: 卫生
    P  who uses it: 孩子       m  a number or measure              H  好, which is also a degree word

The other roles are sections of data/grammar.txt, listed in `SECTION_ROLES`.
"""

import re

from topicmood.preprocessing.language import Tag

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
    "turn": "T",
    "and": "C",
    "than": "B",
    "wish": "W",
    "doubt": "Q",
    "grievance": "Z",
    "late": "Y",
}

#: By the first letter of jieba's part of speech.
JIEBA_ROLES = {
    flag: role
    for flags, role in [
        ("njb", "n"),
        ("vl", "v"),
        ("azi", "a"),
        ("d", "F"),
        ("mq", "m"),
        ("rtfs", "p"),
        ("ye", "l"),
    ]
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

# In order. Each rule renames one word, by its neighbours.
SETTLING = [
    (re.compile(pattern), role)
    for pattern, role in [
        (r"H(?=[HJjaKM]|G[JjaH])", "D"),  # 好贵
        (r"(?<=v)H(?=[lpnNv])", "x"),  # 装好了
        (r"H|E(?=[le]{0,2}$)", "J"),
        (r"(?<=[Jja])M|(?<=[Jja]l)M", "S"),  # 便宜很多
        (r"M(?=e?N)", "J"),  # 很多赠品
        (r"M", "a"),
        (r"[KJjv](?=f)|(?<=[KJjvNn])f", "N"),  # 持久程度
        (
            r"K(?=[NnK]{0,2}[FLel]{0,3}[DXG]{1,3}F?[Jja]|[FLe]{0,3}[ja](?!n)|e?N(?!l?$)|[FLe]{0,3}J[le]*$)",
            "N",
        ),  # 保湿很好
        (r"K", "J"),
        (r"(?<![DXG])J(?=F?[DXG]{1,3}a[le]{0,2}$|a[le]{0,2}$)", "N"),  # 色差很大
        (r"(?<=[DXGE])[ja]", "J"),  # 很快
        (r"(?<=[DXG][FL])[ja](?![mnv])", "J"),  # 不是很快
        (r"(?<=N)[ja](?![mnv])", "J"),  # 发货快
        (r"(?<=[nJ])[ja](?=[leS]{0,2}(?:$|[NTJ]))", "J"),  # 皮薄
        (r"(?<=[nFLeJ])[ja](?=[leS]{0,2}(?:$|T)|[lS])", "J"),  # 看着小
        (r"(?<![Pp])j(?=[leS]{0,3}$|[lS])|(?<=[xpP])a(?=l?$)", "J"),  # 可以的
        (r"a(?=l?S)|^a(?=[le]{0,2}$)", "J"),  # 小了点
    ]
]


def settle(roles: str) -> str:
    """A clause's roles, once each word that can play two has been given one."""
    for pattern, role in SETTLING:
        roles = pattern.sub(role, roles)
    return roles
