"""The arguments that the kinds share."""

import click

from seqpat.cli.options import stack

images_argument = click.argument("images", nargs=-1, required=True, metavar="IMAGES...")

show_option = click.option(
    "--show",
    type=click.Path(dir_okay=False),
    help="Draw what was found on the pictures, as .png, .svg or .pdf.",
)

foreground_option = click.option(
    "--foreground",
    type=click.Choice(["auto", "dark", "light"]),
    default="auto",
    help="The shade of what is looked for.  [default: found from the picture]",
)

object_options = stack(
    foreground_option,
    click.option(
        "--min-area",
        type=click.IntRange(1),
        default=9,
        show_default=True,
        help="Pass over specks of fewer pixels.",
    ),
)
