import pytest

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.metadata.children.places import place_of
from childes_aligned.metadata.errors import MediaError
from tests.making import put

ADAM = place_of("childes/Eng-NA/Brown/Adam/020304")


def found(tmp_path, files, root, place=ADAM):
    for name in files:
        put(tmp_path / name, b"<html>" if "stub" in name and name.endswith(".wav") else b"ID3")
    try:
        return MediaRoot(tmp_path / root).find(place).relative_to(tmp_path).as_posix()
    except MediaError as error:
        return error.status


@pytest.mark.parametrize("root", ["", "childes", "childes/Eng-NA/Brown", "childes/Eng-NA/Brown/Adam"])
def test_media_are_found_from_any_level(tmp_path, root):
    files = ["childes/Eng-NA/Brown/Adam/020304.mp3", "childes/Eng-NA/Brown/Eve/020304.mp3"]
    assert found(tmp_path, files, root) == files[0]


@pytest.mark.parametrize(
    ("files", "root", "outcome"),
    [
        (["Brown/Eve/020304.mp3"], "Brown/Eve", "missing"),
        (["020304.mp3"], "", "missing"),
        (["Other/Adam/020304.mp3"], "", "missing"),
        (["Eng-UK/Brown/Adam/020304.mp3"], "", "missing"),
        (["Brown/Adam/0docs/020304.mp3"], "", "missing"),
        (["a/Brown/Adam/020304.mp3", "b/Brown/Adam/020304.mp3"], "", "ambiguous"),
        (["childes/Eng-NA/Brown/Adam/020304.mp4", "phon/Eng-NA/Brown/Adam/020304.mp3"], "", 0),
        (["CHAT/brown/ADAM/0wav/020304.WAV", "CHAT/brown/ADAM/020304.mp3"], "", 0),
        (["stub/Brown/Adam/020304.mp3", "stub/Brown/Adam/020304.wav"], "", 0),
    ],
)
def test_the_corpus_and_child_folders_must_agree(tmp_path, files, root, outcome):
    assert found(tmp_path, files, root) == (files[0] if outcome == 0 else outcome)


def test_a_bare_id_never_takes_a_talkbank_childs_file(tmp_path):
    assert found(tmp_path, ["Brown/Eve/020304.mp3"], "Brown/Eve", place_of("020304")) == "missing"
    assert found(tmp_path, ["mine/audio/x/one.wav"], "mine/audio/x", place_of("one")) == "mine/audio/x/one.wav"


@pytest.mark.parametrize(
    ("place", "files", "root", "outcome"),
    [
        (place_of("020012", declared="Thomas"), ["flat/020012.mp3"], "flat", 0),
        (place_of("020304", declared="Brown"), ["Brown/Eve/020304.mp3"], "Brown/Eve", "missing"),
        (place_of("kid/s", ["home", "smith", "study"], "Smith"), ["disk/audio/kid/s.ogg"], "disk", 0),
        (place_of("transcripts/kid/s", declared="Lab"), ["media/kid/s.opus", "media/other/s.opus"], "", 0),
        (place_of("video/s", declared="Lab"), ["video/s.mp4", "audio/s.wav"], "", 0),
        (place_of("Lab/Zo\u00eb/s"), ["Lab/Zoe\u0308/s.wav"], "", 0),
        (place_of("Lab/Zoe\u0308/s"), ["Lab/Zo\u00eb/s.wav"], "", 0),
        (place_of("Lab/kid/v3_checked")._replace(media="v3"), ["Lab/kid/v3.mp3", "Lab/kid/v3_checked.wav"], "", 0),
        (place_of("Lab/kid/renamed")._replace(media="v3"), ["Lab/kid/renamed.mp3", "Lab/other/v3.mp3"], "", 0),
    ],
)
def test_media_are_found_as_labs_keep_them(tmp_path, place, files, root, outcome):
    assert found(tmp_path, files, root, place) == (files[0] if outcome == 0 else outcome)
