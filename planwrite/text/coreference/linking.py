"""Read the mentions in turn, and join each to an entity met so far or to a new one."""

from collections.abc import Callable
from itertools import islice

from planwrite.text.coreference.entities import Entity, Traits, describe
from planwrite.text.coreference.mentions import Mention, Options
from planwrite.text.coreference.passage import Passage
from planwrite.text.coreference.speakers import Turn, find_turns

Link = Callable[[Mention, list[Entity], Options], int]
"""Chooses among the entities, of which the first is new and empty."""

# A bounded number of candidates keeps the time linear in the length.
_RECENT, _RECURRING, _ALIKE = 10, 5, 3


def link_mentions(passage: Passage, mentions: list[Mention], link: Link) -> list[Entity]:
    turns = find_turns(passage, mentions)
    speakers: dict[int, Entity] = {}
    entity_of: dict[Mention | None, Entity] = {}
    recent: dict[Entity, None] = {}
    recurring: dict[Entity, None] = {}
    by_word: dict[str, dict[Entity, None]] = {}

    def turn_of(mention: Mention) -> Turn | None:
        quotation = passage.quotation[mention.head]
        return turns[quotation] if quotation >= 0 else None

    def order(mention: Mention) -> tuple[int, int]:
        """A quotation waits for its tag, so that its speaker is known."""
        turn = turn_of(mention)
        return max(
            mention.head, turn.speaker.head + 1 if turn and turn.speaker else 0
        ), mention.head

    tags = {turn.speaker: turn.number for turn in turns}
    for mention in sorted(mentions, key=order):
        turn = turn_of(mention)
        traits = describe(passage, mention, turn.number if turn else -1)
        keys = sorted({traits.head, *traits.names}) if traits.form[0] == "n" else [traits.form]
        found = [*islice(reversed(recent), _RECENT), *islice(reversed(recurring), _RECURRING)]
        for key in keys if turn is None else [*keys, "i"]:
            found += islice(reversed(by_word.get(key, {})), _ALIKE)
        number = turn.number if turn else tags.get(mention)
        voices = [] if number is None else [speakers.get(number - back) for back in range(4)]
        found += filter(None, voices)
        candidates = [entity for entity in dict.fromkeys(found) if entity.admits(traits)]
        setting = f"{turn.speaker is not None} {turn.is_reply}" if turn else str(mention in tags)
        options = [_as_new(passage, traits, keys[0] in by_word, setting)]
        agreeing = 0
        for rank, entity in enumerate(candidates):
            voice = "".join(str(back) for back, v in enumerate(voices) if v is entity)
            options.append(_as_old(passage, traits, entity, rank, agreeing, f"{setting} {voice}"))
            agreeing += entity.gender == traits.gender
        candidates.insert(0, Entity())
        entity = entity_of[mention] = candidates[link(mention, candidates, options)]
        entity.add(traits)
        if number is not None and (turn is None or traits.kind == "i"):
            speakers.setdefault(number, entity)
        queues = [recent, *(by_word.setdefault(key, {}) for key in keys)]
        for queue in [*queues, recurring] if len(entity.members) > 2 else queues:
            queue.pop(entity, None)
            queue[entity] = None
    return list(dict.fromkeys(entity_of.values()))


def _as_new(passage: Passage, traits: Traits, is_repeat: bool, setting: str) -> list[str]:
    form, (first, head, last) = traits.form, traits.mention
    return [
        f"n {form}",
        f"nr {form} {is_repeat}",
        f"nh {traits.head}",
        f"nf {passage.words[first]}",
        f"nl {form} {min(head - first, 3)} {last > head}",
        f"nb {traits.kind} {passage.classes[first - 1]}",
        f"na {traits.kind} {passage.classes[last + 1]}",
        f"no {form} {traits.role}",
        f"ns {form} {setting}",
    ]


def _as_old(
    passage: Passage, traits: Traits, entity: Entity, rank: int, agreeing: int, voice: str
) -> list[str]:
    kind, form, previous = traits.kind, traits.form, entity.members[-1]
    family = "third" if kind in ("he", "she") else form
    distance = min(abs(traits.sentence - previous.sentence).bit_length(), 5)
    gap = traits.mention.first - previous.mention.last
    place = _place(traits, previous)
    features = [
        f"r {family} {min(rank, _RECENT)}",
        f"d {family} {distance}",
        f"t {family} {gap.bit_length() if gap > 0 else -1}",
        f"g {kind} {traits.gender} {entity.gender}",
        f"s {form} {entity.sort}",
        f"z {family} {min(len(entity.members).bit_length(), 5)}",
        f"p {form} {previous.form} {place}",
        f"o {family} {traits.role} {previous.role} {min(distance, 2)}",
        f"v {family} {voice}",
        f"w {family} {voice} {entity.sort == 'narrator'} {previous.role == 'called'}",
    ]
    if 0 < gap <= 3:
        between = " ".join(passage.classes[previous.mention.last + 1 : traits.mention.first])
        features.append(f"b {kind[0] == 'n'} {previous.kind[0] == 'n'} {between}")
    if kind in ("name", "noun"):
        same_head = traits.head in entity.heads
        match = f"{same_head} {traits.text in entity.texts}"
        features += [f"m {form} {match}", f"md {kind} {same_head} {distance}"]
        if traits.names and entity.names:
            shared = len(traits.names & entity.names)
            features.append(f"mn {min(shared, 2)} {shared == len(traits.names)} {same_head}")
        elif same_head:
            features.append(f"mh {traits.head}")
        else:
            features.append(f"mx {traits.head} {entity.sort} {entity.gender}")
        return features
    alike = entity.latest.get(form)
    if alike:
        since = min(abs(traits.sentence - alike.sentence).bit_length(), 4)
        features += [f"a {family} {since}", f"ap {family} {_place(traits, alike)}"]
    else:
        features += [f"ah {kind} {entity.head}", f"ae {kind} {entity.sort} {entity.head[-1:]}"]
    if entity.gender == traits.gender:
        features.append(f"ag {family} {min(agreeing, 3)} {previous.role}")
    if kind in ("i", "you") and (other := entity.latest.get('you"' if kind == "i" else 'i"')):
        features.append(f"ax {form} {_place(traits, other)}")
    if traits.head.endswith(("self", "selves")) or traits.role == "object":
        features.append(f"c {traits.head[-4:] == 'self'} {min(rank, 2)} {previous.role} {gap < 4}")
    return features


def _place(traits: Traits, earlier: Traits) -> str:
    """How many turns of dialogue apart, or which of the two is narration."""
    if traits.turn < 0 or earlier.turn < 0:
        return f"{traits.turn < 0}{earlier.turn < 0}"
    return str(min(traits.turn - earlier.turn, 4))
