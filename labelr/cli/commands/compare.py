"""`labelr compare`: what sets two groups of games apart."""

import click

from labelr.cli import options, questions


@click.command("compare", context_settings=questions.SETTINGS)
@click.argument("a")
@click.argument("b", default="")
@options.project()
@click.option("--hold-apm", is_flag=True, help="Compare the groups at the same APM.")
@options.form(
    "text", "csv", "json", "svg", about="csv and json have every measure, not only the findings."
)
@options.excel
def command(a: str, b: str, project: str, hold_apm: bool, form: str, excel: bool) -> None:
    """Compare two groups of players' games.

    A and B are queries, as for `labelr search`. Quote one that has several terms. Without B, A is
    compared with all other games.

    \b
      labelr compare league:master league:gold --hold-apm
      labelr compare 'player:NAME after:2025-03' 'player:NAME before:2025-03' --format csv
    """
    form = options.with_excel(form, excel)
    questions.check_arguments((a, b))
    first, second = questions.searches(project, a, b)
    import orjson

    from annotations.services.questions import comparison
    from frontend import comparisons
    from frontend.queries import counted

    result = comparison.of_searches(first, second, hold_apm)
    names = comparisons.group_names(first.query, second.query)
    found = [row for row in result["rows"] if row["significant"]]
    if form == "csv":
        questions.echo_csv(comparison.table(result), excel)
    elif form == "json":
        click.echo(orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY))
    elif form == "svg":
        click.echo(comparisons.figure(result, result["rows"], names).svg())
    else:
        click.echo(result["summary"])
        for letter, name, size in zip("AB", names, (result["a"], result["b"]), strict=True):
            counts = f"games: {size['games']:,}, players: {size['players']:,}"
            won = "" if size["win_rate"] is None else f", won: {size['win_rate']:.0%}"
            click.echo(f"{letter}: {name} ({counts}{won})")
        click.echo(counted(result["labels"]))
        click.echo(f"{len(found)} of {len(result['rows'])} measures differ beyond chance.")
        table = [
            [
                *(one.row["measure"], one.a, one.b, f"{one.row['effect']:+.2f}"),
                *(f"{one.row['low']:+.2f} to {one.row['high']:+.2f}", one.p),
            ]
            for one in (comparisons.shown(result, row) for row in found)
        ]
        titles = ["Measure", "A", "B", "Effect", "95% interval", "p"]
        questions.echo_columns([titles, *table] if table else [])
    for warning in [*result["warnings"], *first.view.notes()]:
        click.echo(warning, err=True)
