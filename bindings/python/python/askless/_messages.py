"""The library's errors and notes, with keywords where it names the command's flags."""

import re
import warnings
from types import TracebackType

_PHRASES = {
    "choose another --out or --journal, or delete this file": "give another `journal`",
    "choose another --out": "give another `journal`",
    "repeat the earlier command": "repeat the earlier call",
    "choose with --features or --ignore": "leave some out of X",
    "leave out --features, --window and --hop": "leave out --window and --hop",
    "name the column of labels with --label": "give some in y",
    "to label them anew, name that column in --ignore": "to label them anew, leave out y",
    "--kernel": "--kernels",
    "--lambda": "--scales",
}
# A flag, also as the parser quotes it: '--epsilon <SHARE>'.
_FLAG = re.compile(
    r"'--([a-z-]+)(?: <[^>]*>)?'|(?<![\w\"-])--([a-z][a-z-]*)(?: <[^>]*>)?"
)


class AsklessWarning(UserWarning):
    """Something has cost questions, lost labels, or may void the promise."""


def reword(text: str) -> str:
    for phrase, ours in _PHRASES.items():
        text = text.replace(phrase, ours)
    return _FLAG.sub(lambda flag: f"`{(flag[1] or flag[2]).replace('-', '_')}`", text)


class Rewording:
    """Around a call into the library. What an oracle raises meanwhile is left as it is."""

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # Compiled code leaves no frame below that of the `with` block.
        if isinstance(error, ValueError) and trace and not trace.tb_next:
            error.args = (reword(str(error)),)


def tell(notes: list[tuple[str, bool]]) -> list[str]:
    """Gives every note, and issues the warnings at the line that called our caller."""
    notes = list(dict.fromkeys(notes))
    for text, is_warning in notes:
        if is_warning:
            warnings.warn(reword(text), AsklessWarning, stacklevel=3)
    return [reword(text) for text, _ in notes]
