"""Every address: the API's, then the pages'."""

from django.urls import include, path

from annotations.api import agreement as agreement_api
from annotations.api import docs as docs_api
from annotations.api import drafts as drafts_api
from annotations.api import jobs as jobs_api
from annotations.api import labels as labels_api
from annotations.api import layers as layers_api
from annotations.api import members as members_api
from annotations.api import positions as positions_api
from annotations.api import progress as progress_api
from annotations.api import projects as projects_api
from annotations.api import questions as questions_api
from annotations.api import queue as queue_api
from annotations.api import raw_actions as raw_actions_api
from annotations.api import replays as replays_api
from annotations.api import search as search_api
from annotations.api import tokens as tokens_api
from annotations.api import transfer as transfer_api
from frontend.views import (
    accounts,
    agreement,
    compare,
    editor,
    game,
    guide,
    jobs,
    labels,
    layers,
    library,
    members,
    metrics,
    models,
    my_games,
    openings,
    players,
    progress,
    projects,
    queue,
    reports,
    searches,
    selection,
    settings,
    tokens,
    transfer,
    uploads,
)
from models_ml.api import league as league_api
from models_ml.api import predict as predict_api
from models_ml.api import versions as versions_api

PROJECT = "projects/<int:project_id>/"
REPLAY = "replays/<int:replay_id>/"
LIST = "lists/<int:list_id>/"

# A row for each address reads better than short lines.
# ruff: noqa: E501
# fmt: off
API = [
    path("annotations/<int:annotation_id>/", drafts_api.AnnotationView.as_view(), name="annotation"),
    path("annotations/<int:annotation_id>/history/", drafts_api.HistoryView.as_view(), name="annotation-history"),
    path("annotations/<int:annotation_id>/restore/", drafts_api.RestoreView.as_view(), name="annotation-restore"),
    path("annotations/<int:annotation_id>/skip/", drafts_api.SkipView.as_view(), name="annotation-skip"),
    path("annotations/<int:annotation_id>/submit/", drafts_api.SubmitView.as_view(), name="annotation-submit"),
    path("combine/", league_api.Combine.as_view(), name="combine"),
    path("docs/", docs_api.page, name="docs"),
    path("jobs/", jobs_api.Jobs.as_view(), name="jobs"),
    path("jobs/<int:job_id>/", jobs_api.OneJob.as_view(), name="job"),
    path("jobs/<int:job_id>/cancel/", jobs_api.Cancel.as_view(), name="job-cancel"),
    path("jobs/<int:job_id>/retry/", jobs_api.Retry.as_view(), name="job-retry"),
    path("me/", members_api.Me.as_view(), name="me"),
    path("predict/", predict_api.Predict.as_view(), name="predict"),
    path("predict/batches/", predict_api.Batches.as_view(), name="predict-batches"),
    path("predict/batches/<int:job_id>/", predict_api.BatchResults.as_view(), name="predict-batch"),
    path("projects/", projects_api.Projects.as_view(), name="projects"),
    path("replays/", replays_api.Replays.as_view(), name="replays"),
    path("report/", league_api.UploadedReport.as_view(), name="try"),
    path("schema/", docs_api.SchemaView.as_view(), name="schema"),
    path("sightings/", queue_api.Sightings.as_view(), name="sightings"),
    path("tokens/", tokens_api.Tokens.as_view(), name="tokens"),
    path("tokens/<int:token_id>/", tokens_api.OneToken.as_view(), name="token"),
    path(PROJECT, projects_api.OneProject.as_view(), name="project"),
    path(f"{PROJECT}agreement/", agreement_api.Agreement.as_view(), name="agreement"),
    path(f"{PROJECT}agreement/csv/", agreement_api.AgreementTable.as_view(), name="agreement-csv"),
    path(f"{PROJECT}agreement/guides/", agreement_api.Rounds.as_view(), name="agreement-guides"),
    path(f"{PROJECT}agreement/places/", agreement_api.Places.as_view(), name="agreement-places"),
    path(f"{PROJECT}assignments/", queue_api.Assignments.as_view(), name="assignments"),
    path(f"{PROJECT}assignments/withdraw/", queue_api.Withdrawal.as_view(), name="withdraw"),
    path(f"{PROJECT}compare.csv", questions_api.CompareCsv.as_view(), name="compare-csv"),
    path(f"{PROJECT}compare/", questions_api.Compare.as_view(), name="compare"),
    path(f"{PROJECT}effort/", versions_api.Effort.as_view(), name="effort"),
    path(f"{PROJECT}evaluations/", versions_api.Evaluations.as_view(), name="evaluations"),
    path(f"{PROJECT}evaluations/<int:evaluation_id>/", versions_api.OneEvaluation.as_view(), name="evaluation"),
    path(f"{PROJECT}evaluations/<int:evaluation_id>/file/", versions_api.EvaluationFile.as_view(), name="evaluation-file"),
    path(f"{PROJECT}export/", transfer_api.Export.as_view(), name="export"),
    path(f"{PROJECT}guides/", projects_api.Guides.as_view(), name="guides"),
    path(f"{PROJECT}import/", transfer_api.Import.as_view(), name="import"),
    path(f"{PROJECT}invitations/", members_api.Invitations.as_view(), name="invitations"),
    path(f"{PROJECT}invitations/<int:invitation_id>/", members_api.OneInvitation.as_view(), name="invitation"),
    path(f"{PROJECT}labels/", labels_api.Labels.as_view(), name="labels"),
    path(f"{PROJECT}labels/<int:label_id>/", labels_api.OneLabel.as_view(), name="label"),
    path(f"{PROJECT}layers/", layers_api.Layers.as_view(), name="layers"),
    path(f"{PROJECT}layers/<slug:layer_name>/", layers_api.OneLayer.as_view(), name="layer"),
    path(f"{PROJECT}layers/<slug:layer_name>/queue/", layers_api.QueuedGames.as_view(), name="layer-queue"),
    path(f"{PROJECT}members/", members_api.Members.as_view(), name="members"),
    path(f"{PROJECT}members/<int:user_id>/", members_api.OneMember.as_view(), name="member"),
    path(f"{PROJECT}members/<int:user_id>/password-link/", members_api.PasswordLink.as_view(), name="password-link"),
    path(f"{PROJECT}models/", versions_api.LiveModels.as_view(), name="models"),
    path(f"{PROJECT}models/<slug:kind>/evaluate/", versions_api.Evaluate.as_view(), name="model-evaluate"),
    path(f"{PROJECT}models/<slug:kind>/pin/", versions_api.Pin.as_view(), name="model-pin"),
    path(f"{PROJECT}models/<slug:kind>/prelabels/", versions_api.PreLabels.as_view(), name="model-prelabels"),
    path(f"{PROJECT}models/<slug:kind>/rollback/", versions_api.RollBack.as_view(), name="model-rollback"),
    path(f"{PROJECT}models/<slug:kind>/train/", versions_api.Train.as_view(), name="model-train"),
    path(f"{PROJECT}models/<slug:kind>/versions/", versions_api.Versions.as_view(), name="model-versions"),
    path(f"{PROJECT}models/<slug:kind>/versions/<int:number>/", versions_api.OneVersion.as_view(), name="model-version"),
    path(f"{PROJECT}models/<slug:kind>/versions/<int:number>/file/", versions_api.VersionFile.as_view(), name="model-file"),
    path(f"{PROJECT}next/", queue_api.NextList.as_view(), name="next-list"),
    path(f"{PROJECT}openings.csv", questions_api.ExploreCsv.as_view(), name="openings-csv"),
    path(f"{PROJECT}openings/", questions_api.Explore.as_view(), name="openings"),
    path(f"{PROJECT}openings/definitions/", questions_api.Book.as_view(), name="opening-definitions"),
    path(f"{PROJECT}progress/", progress_api.Progress.as_view(), name="progress"),
    path(f"{PROJECT}sample/", replays_api.Sample.as_view(), name="sample"),
    path(f"{PROJECT}search.csv", search_api.FoundCsv.as_view(), name="search-csv"),
    path(f"{PROJECT}search/", search_api.Found.as_view(), name="search"),
    path(f"{PROJECT}search/completions/", search_api.Complete.as_view(), name="search-completions"),
    path(f"{PROJECT}searches/", search_api.SavedSearches.as_view(), name="searches"),
    path(f"{PROJECT}searches/<int:search_id>/", search_api.OneSavedSearch.as_view(), name="saved-search"),
    path(f"{PROJECT}skips/", progress_api.Skips.as_view(), name="skips"),
    path(f"{PROJECT}submissions/", progress_api.Submissions.as_view(), name="submissions"),
    path(REPLAY, replays_api.OneReplay.as_view(), name="replay"),
    path(f"{REPLAY}file/", replays_api.ReplayFile.as_view(), name="replay-file"),
    path(f"{REPLAY}positions/", positions_api.Positions.as_view(), name="positions"),
    path(f"{REPLAY}report/", league_api.StoredReport.as_view(), name="report"),
    path(LIST, replays_api.OneList.as_view(), name="list"),
    path(f"{LIST}actions/<int:offset>/raw/", raw_actions_api.RawActionsView.as_view(), name="raw-actions"),
    path(f"{LIST}adjudication/", drafts_api.AdjudicateView.as_view(), name="adjudication"),
    path(f"{LIST}annotation/", drafts_api.OpenView.as_view(), name="annotation-open"),
    path(f"{LIST}build/", questions_api.Beside.as_view(), name="build"),
    path(f"{LIST}league/", league_api.LeagueRecord.as_view(), name="list-league"),
    path(f"{LIST}player/", league_api.PlayerHistory.as_view(), name="player"),
]

PAGES = [
    path("", projects.home, name="home"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<int:job_id>/progress/", jobs.progress, name="job-progress"),
    path("join/<token>/", accounts.join, name="join"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", accounts.logout, name="logout"),
    path("metrics", metrics.Metrics.as_view(), name="metrics"),
    path("password/", accounts.ChangePassword.as_view(), name="password-change"),
    path("password/<uidb64>/<token>/", accounts.ResetPassword.as_view(), name="password-reset"),
    path("projects/", projects.project_list, name="projects"),
    path("sightings/", queue.give_up, name="give-up"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("try/", reports.try_replay, name="try"),
    path(PROJECT, library.replay_library, name="library"),
    path(f"{PROJECT}agreement/", agreement.report_page, name="agreement"),
    path(f"{PROJECT}agreement/guides/", agreement.guides_part, name="agreement-guides"),
    path(f"{PROJECT}agreement/places/", agreement.places_page, name="agreement-places"),
    path(f"{PROJECT}assign/", selection.assign, name="assign"),
    path(f"{PROJECT}compare/", compare.compare, name="compare"),
    path(f"{PROJECT}data/", transfer.transfer_page, name="transfer"),
    path(f"{PROJECT}data/export/", transfer.export_file, name="export"),
    path(f"{PROJECT}game-folder/", uploads.add_game_folder, name="add-game-folder"),
    path(f"{PROJECT}guide/", guide.guide, name="guide"),
    path(f"{PROJECT}guide/edit/", guide.edit_guide, name="guide-edit"),
    path(f"{PROJECT}guide/text/", editor.guide_text, name="guide-text"),
    path(f"{PROJECT}models/", models.models_page, name="models"),
    path(f"{PROJECT}models/evaluations/<int:evaluation_id>/", models.evaluation_page, name="evaluation"),
    path(f"{PROJECT}models/<slug:kind>/", models.models_page, name="models-of"),
    path(f"{PROJECT}models/<slug:kind>/<int:number>/", models.version_page, name="model-version"),
    path(f"{PROJECT}my-games/", my_games.my_games, name="my-games"),
    path(f"{PROJECT}next/", queue.next_list, name="next-list"),
    path(f"{PROJECT}openings/", openings.explore, name="openings"),
    path(f"{PROJECT}openings/definitions/", openings.edit, name="opening-definitions"),
    path(f"{PROJECT}players/", players.player_list, name="players"),
    path(f"{PROJECT}players/<slug:handle>/", players.player, name="player-of"),
    path(f"{PROJECT}progress/", progress.progress_page, name="progress"),
    path(f"{PROJECT}rebuilding/", library.rebuilding, name="rebuilding"),
    path(f"{PROJECT}replays/delete/", selection.delete, name="delete-replays"),
    path(f"{PROJECT}replays/queue/", selection.queue_games, name="queue-games"),
    path(f"{PROJECT}sample/", uploads.add_sample, name="add-sample"),
    path(f"{PROJECT}searches/", searches.saved_searches, name="saved-searches"),
    path(f"{PROJECT}settings/", settings.project_settings, name="settings"),
    path(f"{PROJECT}settings/delete/", settings.delete_project, name="delete-project"),
    path(f"{PROJECT}settings/labels/", labels.label_set, name="labels"),
    path(f"{PROJECT}settings/layers/", layers.layers_page, name="layers"),
    path(f"{PROJECT}settings/members/", members.member_list, name="members"),
    path(f"{PROJECT}uploads/", uploads.panel, name="uploads"),
    path(f"{REPLAY}notes/", game.game_notes, name="notes"),
    path(f"{REPLAY}report/", game.watch, name="report"),
    path(f"{REPLAY}like-games/", game.like_games, name="like-games"),
    path(f"{REPLAY}review/", game.review, name="review"),
    path(f"{REPLAY}scene/", game.scene, name="scene"),
    path(LIST, editor.editor, name="editor"),
    path(f"{LIST}adjudicate/", editor.adjudicate, name="adjudicate"),
    path(f"{LIST}build/", openings.build, name="build"),
    path(f"{LIST}league/", reports.correct_league, name="correct-league"),
    path(f"{LIST}player/", players.player, name="player"),
]

urlpatterns = [path("api/v1/", include((API, "api"))), *PAGES]
