"""`labelr token`: makes an API token."""

import click

from labelr import boot


@click.command("token")
@click.argument("name")
@click.option("--prediction-only", is_flag=True, help="The token can predict, and nothing else.")
def command(name: str, prediction_only: bool) -> None:
    """Print a new API token for the user NAME.

    Send it as the header `Authorization: Token <token>`. Revoke it on the API tokens page.
    """
    boot.start()
    from annotations.models import Token
    from annotations.services.accounts import accounts, tokens

    user = accounts.user_named(name)
    scope = Token.Scope.PREDICTION if prediction_only else Token.Scope.FULL
    click.echo(tokens.create(user=user, name="From the command line", scope=scope)[1])
