"""Rules for the whole test run: which tests need `--slow` or a database, and no skip in CI."""

import os

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--slow",
        action="store_true",
        help="also run the slow tests, most of which start real servers, workers or a browser",
    )


def is_slow(item):
    in_browser = item.path.parent.name == "browser"
    return in_browser or any(map(item.get_closest_marker, ("processes", "slow")))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    # Tests that are asked for by their path always run.
    if not (config.option.slow or config.option.file_or_dir):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]
    for item in items:
        if item.get_closest_marker("django_db") or "_django_db_helper" in item.fixturenames:
            item.add_marker("database")


def forbid_skip(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip((yield))
