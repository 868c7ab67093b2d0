"""Seeded random rules and words over a small table, with every device of the notation."""

from itertools import product

from fstlearn.rules import Block, Context, Copy, Element, Pattern, Rule
from fstlearn.segments import FeatureTable, SegmentClass

TABLE = FeatureTable(
    ["syl", "voice", "back", "nasal"],
    {
        "t": "--0-",
        "d": "-+0-",
        "i": "++--",
        "u": "+++-",
        "ũ": "++++",
        ".": "0000",
        "+": "0000",
    },
)


def random_class(random, variables=(), edge=False):
    def values():
        features = random.sample(TABLE.features, random.choice([0, 1, 1, 1, 2]))
        signs = ["+", "-", *variables, *(f"-{variable}" for variable in variables)]
        return tuple((feature, random.choice(signs)) for feature in features)

    among = None
    if random.random() < 0.4:
        among = tuple(random.sample(TABLE.segments, random.choice([1, 1, 2, 3])))
        among += (SegmentClass(values()),) * (random.random() < 0.2)
    elif edge and random.random() < 0.15:
        return SegmentClass.word_edge()
    return SegmentClass(
        values() if among is None or random.random() < 0.1 else (),
        among,
        negated=random.random() < 0.2,
        edge=edge and random.random() < 0.2,
    )


def random_pattern(random, variables, repeats):
    elements = []
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        repeat = random.choice(["", "", *repeats])
        if repeat and random.random() < 0.4:
            group = 1 + len(elements) // 2
            elements += [Element(random_class(random, variables), repeat, group) for _ in range(2)]
        else:
            elements.append(Element(random_class(random, variables, edge=True), repeat))
    return Pattern(tuple(elements))


def random_context(random, variables):
    repeats = random.choice(["", "", "?", "?*"])
    return Context(
        random_pattern(random, variables, repeats),
        random_pattern(random, variables, repeats),
        random_class(random, variables) if random.random() < 0.15 else None,
        on_output=random.random() < 0.3,
    )


def random_change(random, length, variables):
    values = ((random.choice(TABLE.features), random.choice(["+", "-", *variables])),)
    symbol = (random.choice(TABLE.segments),)
    items = [SegmentClass(among=symbol), SegmentClass(values, symbol)]
    if length:
        items += [SegmentClass(values), SegmentClass(), Copy(random.randint(1, length), values)]
    return random.choice(items)


def random_rule(random, optional=False):
    variables = random.choice(["", "", "α", "αβ"])
    length = random.choice([0, 1, 1, 1, 2])
    target = Pattern.of(*(random_class(random, variables) for _ in range(length)))
    contexts = tuple(random_context(random, variables) for _ in range(random.choice([0, 1, 1, 2])))
    bound = sorted({v for c in Rule(target, (), contexts).matched_classes for v in c.variables})
    change = (random_change(random, length, bound) for _ in range(random.choice([0, 1, 1, 1, 2])))
    return Rule(target, tuple(change), contexts, optional)


def random_block(random, optional=0.0):
    rules = (random_rule(random, random.random() < optional) for _ in range(random.randint(1, 3)))
    return Block(tuple(rules), right_to_left=random.random() < 0.4)


def some_words(random, count=30, longest=7, symbols=TABLE.segments):
    short = [word for length in (0, 1) for word in product(symbols, repeat=length)]
    longer = (random.choices(symbols, k=random.randint(2, longest)) for _ in range(count))
    return short + list(map(tuple, longer))
