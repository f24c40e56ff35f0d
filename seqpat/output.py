"""`write`: any result, in any format that its command writes."""

from seqpat import plot
from seqpat.core import Result
from seqpat.core.options import one_of
from seqpat.formats import PICTURES, is_folder, with_workbook
from seqpat.io.files import PathLike
from seqpat.io.writer import Outputs, format_of


def write(
    result: Result,
    path: PathLike,
    *,
    format: str | None = None,
    title: str | None = None,
    size: float | tuple[float, float | None] | None = None,
    dpi: int | None = None,
) -> None:
    """Write a result, whole or not at all, in `format` or the one that the extension names.

    `title`, `size` and `dpi` are for pictures. `seqpat.plot` has their other options.
    """
    if not isinstance(result, Result):
        cure = "seqpat.sequences() takes letters, and seqpat.plot.save() writes axes"
        raise TypeError(f"write takes one of seqpat's results, not {type(result).__name__}; {cure}")
    allowed = list(result.formats)
    if result.figure:
        allowed += PICTURES
    if result.figure in ("dotplot", "comparison"):
        allowed.append("html")
    one_of(with_workbook(allowed), format=format)
    if getattr(result, "each", False) and is_folder(path):
        plot.save(plot.draw(result, title=title, size=size, dpi=dpi), path, format=format)
        return
    form = format or format_of(path, allowed)
    with Outputs([(form, path)]) as outputs:
        if form in with_workbook(result.formats):
            outputs.write(result)
        elif form == "html":
            outputs.put(form, [plot.page(result, title=title)])  # type: ignore[arg-type]
        else:
            figure = plot.draw(result, title=title, size=size, dpi=dpi)
            plot.save(figure, *outputs.files(form), format=form)
