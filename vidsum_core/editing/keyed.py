"""Parts that start at keyframes, so that their picture can be copied, and what they may lose by it."""

from vidsum_core.editing.candidates import SHORTEST_PART_SECONDS, Candidate, joined, total_seconds
from vidsum_core.editing.timeline import EPSILON_SECONDS, Timeline, last_by, range_at
from vidsum_core.store.features import Floats

# Against the best parts. `python -m benchmarks.ratings` shows what it costs in people's ratings.
MOST_LOSS = 0.2  # of the score above that of a random choice
_LEAST_LENGTH, _LEAST_COUNT = 0.95, 0.5


def at_keyframes(keyed: Timeline, scores: Floats, parts: list[Candidate]) -> list[Candidate]:
    """Each moves to the better of the keyframes on its two sides, or onto the end of the part before. None grows."""
    moved: list[Candidate] = []
    for part in parts:
        free_from = moved[-1].end_seconds if moved else -SHORTEST_PART_SECONDS
        starts = last_by(keyed.starts_seconds, part.start_seconds), keyed.start_from(part.start_seconds)
        choices = []
        for key_seconds in (each for each in starts if 0 <= each < keyed.exits_seconds[-1]):
            start = key_seconds if key_seconds - free_from >= SHORTEST_PART_SECONDS else free_from
            wanted_until = range_at(keyed.wanted, start)[1]
            end = keyed.end_by(min(start + part.duration_seconds, wanted_until))
            if end - start > (EPSILON_SECONDS if start == free_from else SHORTEST_PART_SECONDS):
                choices.append((keyed.mean_in(scores, start, end) * (end - start), Candidate(start, end)))
        moved = joined([*moved, max(choices)[1]]) if choices else moved
    return moved


def loses_little(keyed: Timeline, scores: Floats, best: list[Candidate], others: list[Candidate]) -> bool:
    """Of the length, the spread and the score. Keyframes ignore slides, so there a part might show one twice."""
    if total_seconds(others) < _LEAST_LENGTH * total_seconds(best) or len(others) < _LEAST_COUNT * len(best):
        return False
    samples = (keyed.samples_in(part.start_seconds, part.end_seconds) for part in others)
    if keyed.happenings and any(keyed.happenings.slides[rows].max() >= 0 for rows in samples):
        return False
    usual = keyed.mean_in(scores, 0, keyed.exits_seconds[-1])

    def lead(parts: list[Candidate]) -> float:
        means = (keyed.mean_in(scores, part.start_seconds, part.end_seconds) for part in parts)
        return sum((mean - usual) * part.duration_seconds for mean, part in zip(means, parts, strict=True))

    return lead(best) - lead(others) <= MOST_LOSS * abs(lead(best))
