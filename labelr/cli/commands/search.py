"""`labelr search`: the players' games that a query finds."""

import click

from labelr.cli import options, questions


class _WithFields(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from annotations.analysis.search import FIELDS

        with formatter.section("Terms"):
            formatter.write_dl([(f"{name}:", field.about) for name, field in FIELDS.items()])


@click.command("search", cls=_WithFields, context_settings=questions.SETTINGS)
@click.argument("terms", nargs=-1, required=True, metavar="QUERY...")
@options.project()
@options.form("text", "csv", "json", about="json has a line for each player's game.")
@options.excel
def command(terms: tuple[str, ...], project: str, form: str, excel: bool) -> None:
    """Find players' games by what happened in them.

    QUERY is terms that must all hold, or @NAME for a saved search. - negates a term, a comma
    means "or", and vs. asks it of the opponent. workers@6:00<30 is the state at a whole minute.
    Quote a query that has <, >, parentheses or a name with spaces.

    \b
      labelr search race:zerg -result:win
      labelr search 'vs:terran made:"Dark Shrine"<5:00'
      labelr search 'episode:harass<4:00 league:gold-diamond' --format csv
    """
    form = options.with_excel(form, excel)
    questions.check_arguments(terms)
    if terms[1:] and (spaced := next((term for term in terms if " " in term), None)):
        # The shell has removed the quotes, so `map:A B` may be one term or two.
        raise click.UsageError(f"{spaced} has a space, so put the whole query in single quotes.")
    (search,) = questions.searches(project, " ".join(terms))
    import orjson

    from annotations.replays import clock
    from annotations.services.questions import results
    from frontend.queries import counted

    found = search.found()
    if form == "csv":
        questions.echo_csv(results.table(found), excel)
    elif form == "json":
        for game in results.found_games(found):
            click.echo(orjson.dumps(game))
    else:
        rows = [
            [
                *(game.replay[:12], game.name, _matchup(game.race, game.opponent_race)),
                *(game.result, game.league or "", game.map, clock(game.seconds)),
                ", ".join(reason.text for reason in game.reasons),
            ]
            for game in results.found_games(found)
        ]
        titles = ["Replay", "Player", "Race", "Result", "League", "Map", "Length", "Why"]
        questions.echo_columns([titles, *rows] if rows else [])
        labels = search.view.label_sources()
        click.echo(f"Conditions: {'; '.join(search.reading) or 'none'}.", err=True)
        click.echo(
            f"Found: {len(found.ids):,}. {counted(labels) if labels else ''}".strip(), err=True
        )
        if not search.view.project.replays.exists():
            click.echo("This project has no replays yet. Add some with `labelr import`.", err=True)
    for note in search.view.notes():
        click.echo(note, err=True)


def _matchup(race: str, opponent: str | None) -> str:
    return f"{race[:1]}v{opponent[0]}" if opponent else race[:1]
