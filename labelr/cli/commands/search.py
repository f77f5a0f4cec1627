"""`labelr search`: the players' games that a query finds."""

import click

from labelr.cli import questions


@click.command("search", context_settings=questions.SETTINGS)
@click.argument("query")
@click.option("--project", default="default", show_default=True)
@click.option(
    "--format",
    type=click.Choice(["text", "csv", "json"]),
    default="text",
    help="json is one object a line.",
)
@click.option("--excel", is_flag=True, help="CSV that Excel opens rightly by a double click.")
def command(query: str, project: str, format: str, excel: bool) -> None:
    """Find players' games by what happened in them.

    QUERY is terms that must all hold, or @NAME for a saved search. - negates a term, a comma
    means "or", and a plain word searches names. docs/questions.md lists the terms.

    \b
      labelr search 'race:zerg vs:terran made:Spire<7:00 result:win'
      labelr search 'episode:harass<4:00 league:gold-diamond' --format csv
    """
    (search,) = questions.searches(project, query)
    import orjson

    from annotations.replays import clock
    from annotations.services.questions import results
    from frontend.queries import counted

    ids = results.newest_first(search)
    if format == "csv" or excel:
        questions.echo_csv(results.table(search, ids), excel)
    elif format == "json":
        for game in results.found_games(search, ids):
            click.echo(orjson.dumps(game))
    else:
        rows = [
            [
                *(game.replay[:12], game.name, f"{game.race[:1]}v{(game.opponent_race or '?')[0]}"),
                *(game.result, game.league or "", game.map, clock(game.seconds)),
                ", ".join(reason.text for reason in game.reasons),
            ]
            for game in results.found_games(search, ids)
        ]
        titles = ["Replay", "Player", "", "Result", "League", "Map", "Length", "Why"]
        questions.echo_columns([titles, *rows] if rows else [])
        labels = search.view.counted()
        click.echo(f"Found: {len(ids):,}. {counted(labels) if labels else ''}".strip(), err=True)
