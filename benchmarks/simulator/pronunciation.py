"""How a toddler says a line: as the corpus's phonetic tier has it, or by the usual processes of child phonology."""

import numpy as np

VOWELS = "aeiouæɐɑɒɔəɚɛɜɪʊʌᵻ"
STRESS = "ˈ"
MARKS = "ˈˌː"
# Fronting, stopping, gliding and voicing.
SUBSTITUTES = {
    "k": "tɡ",
    "ɡ": "d",
    "ŋ": "n",
    "θ": "fts",
    "ð": "d",
    "s": "tʃθ",
    "z": "dsʒ",
    "ʃ": "st",
    "ʒ": "dz",
    "f": "pb",
    "v": "b",
    "ɹ": "w",
    "l": "wj",
    "p": "b",
    "t": "dʔ",
    "ɚ": "əʊo",
}
BABBLE_ONSETS = "bbddmmnnɡkwjhtʃʔ"
BABBLE_VOWELS = "ɑɑʌəɛɪiuoæʊ"


def babble(random: np.random.Generator) -> str:
    syllables = [
        (random.choice(list(BABBLE_ONSETS)) if random.random() < 0.8 else "", random.choice(list(BABBLE_VOWELS)))
        for _ in range(random.choice([1, 1, 2, 2, 3]))
    ]
    (onset, vowel), *rest = syllables
    length = "ː" if random.random() < 0.25 else ""
    return onset + STRESS + vowel + length + "".join(consonant + nucleus for consonant, nucleus in rest)


def from_tier(tier: str, random: np.random.Generator) -> list[str]:
    """The words of an IPA tier in Piper's spelling, which puts the stress mark just before the vowel."""
    words = []
    for word in tier.replace("r", "ɹ").replace("˞", "ɹ").split():
        if word == "*":
            words.append(babble(random))
            continue
        spelt = ""
        stressed = False
        for sound in word:
            if sound == STRESS:
                stressed = True
            elif sound.isalpha():
                if stressed and sound in VOWELS:
                    spelt += STRESS
                    stressed = False
                spelt += sound
        if spelt:
            words.append(spelt)
    return words


def simplified(word: str, severity: float, random: np.random.Generator) -> str:
    """An adult's pronunciation as a child would change it. At a severity of 1, most sounds are affected."""
    if STRESS in word[3:] and random.random() < severity:
        word = word[word.index(STRESS) - 1 :]  # the weak first syllable is left out
    said = ""
    for position, sound in enumerate(word):
        following = word[position + 1 :].lstrip(MARKS)
        is_consonant = sound not in VOWELS + MARKS
        starts_no_syllable = not following or following[0] not in VOWELS
        if is_consonant and starts_no_syllable and random.random() < 0.7 * severity:
            continue
        if sound in SUBSTITUTES and random.random() < 0.7 * severity:
            sound = random.choice(list(SUBSTITUTES[sound]))
        elif sound in VOWELS and random.random() < 0.35 * severity:
            sound = random.choice(list(BABBLE_VOWELS))
        said += sound
    return said if set(said) & set(VOWELS) else said + "ə"
