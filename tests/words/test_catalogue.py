import string
import subprocess
import sys

import pytest
from babel import Locale

from gainwood.errors import InputError
from gainwood.words.catalogue import FOLDER, messages, say, with_and
from gainwood.words.languages import LANGUAGES
from gainwood.words.values import show_count, show_estimate, show_share

PLURAL_FORMS = {"one", "few", "many", "other"}


def flattened(table, prefix):
    for name, entry in table.items():
        if isinstance(entry, dict) and not entry.keys() <= PLURAL_FORMS:
            yield from flattened(entry, f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}", entry


def all_messages(lang):
    areas = [path.stem for path in (FOLDER / lang).glob("*.toml")]
    return {key: entry for area in areas for key, entry in flattened(messages(lang, area), area)}


def fields_of(message):
    forms = message.values() if isinstance(message, dict) else [message]
    return {part[1] for form in forms for part in string.Formatter().parse(form)} - {None}


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_catalogues_have_the_same_messages_and_fields(lang):
    english, other = all_messages("en"), all_messages(lang)
    assert other.keys() == english.keys()
    assert [key for key in english if fields_of(other[key]) != fields_of(english[key])] == []


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_counted_message_has_every_plural_form_of_its_language(lang):
    needed = Locale(lang).plural_form.tags | {"other"}
    counted = {key: entry for key, entry in all_messages(lang).items() if isinstance(entry, dict)}
    assert [key for key, forms in counted.items() if forms.keys() != needed] == []


@pytest.mark.parametrize(
    ("lang", "count", "expected"),
    [
        ("en", 1, "1 row"),
        ("en", 1.001, "1 row"),
        ("en", 1.5, "1.5 rows"),
        ("en", 1001, "1,001 rows"),
        ("ru", 1001.0, "1\xa0001 объект"),
        ("ru", 22, "22 объекта"),
        ("ru", 12, "12 объектов"),
        ("ru", 5.5, "5,5 объекта"),
        ("zh", 1, "1 个样本"),
    ],
)
def test_a_count_picks_its_noun(lang, count, expected):
    assert say(lang, "common.rows", count=count) == expected


def test_figures_and_lists_follow_the_language():
    assert show_share(0.125, "ru") == "12,5\xa0%"
    assert show_share(0.125, "zh") == "12.5%"
    assert show_count(1234.5, "ru") == "1\xa0234,5"
    assert show_estimate(0.25, lang="ru") == "0,25"
    assert with_and(["а", "б", "в"], "ru") == "а, б и в"


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="Choose from en, ru, zh"):
        say("de", "common.comma")


def test_english_does_not_import_babel():
    program = (
        "import sys; from gainwood.words.catalogue import say;"
        "say('en', 'common.rows', count=2.5); sys.exit('babel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
