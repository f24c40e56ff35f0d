"""The arguments that every kind shares."""

import click

images_argument = click.argument("images", nargs=-1, required=True, metavar="IMAGES...")

show_option = click.option(
    "--show",
    type=click.Path(dir_okay=False),
    help="Draw what was found on the pictures, as .png, .svg or .pdf.",
)
