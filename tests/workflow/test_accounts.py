"""The first admin, invitations, logins and passwords."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotations.models import Invitation
from annotations.services.accounts import accounts, members, tokens
from annotations.services.errors import Conflict, Refused
from tests.factories import PASSWORD, member

pytestmark = pytest.mark.django_db


def sign_up(client, path, name, password=PASSWORD):
    return client.post(path, {"username": name, "password1": password, "password2": password})


def link(response):
    return urlsplit(response.json()["url"]).path


def test_the_first_admins_link_works_once(api):
    earlier, path = accounts.first_admin_path(), accounts.first_admin_path()
    client = api()
    assert client.get(sign_up(client, path, "first").url).status_code == 200
    assert User.objects.get().is_superuser
    assert sign_up(api(), path, "second").status_code == 404
    assert sign_up(api(), earlier, "second").status_code == 404
    assert accounts.first_admin_path() is None


def test_the_first_admins_link_dies_when_an_admin_is_made_another_way(api):
    path = accounts.first_admin_path()
    accounts.create_user(name="root", password=PASSWORD, site_admin=True)
    assert api().get(path).status_code == 404


def test_an_admin_who_cannot_log_in_does_not_lock_the_site():
    accounts.create_user(name="script", password=None, site_admin=True)
    assert accounts.first_admin_path()


def test_a_name_is_taken_in_any_letter_case_of_any_alphabet():
    accounts.create_user(name="Женя", password=None)
    with pytest.raises(Conflict, match="already an account named 'Женя'"):
        accounts.create_user(name="женя", password=None)


def test_a_weak_password_does_not_spend_the_link(api):
    path = accounts.first_admin_path()
    assert "too short" in sign_up(api(), path, "first", "abc").text
    assert sign_up(api(), path, "first").status_code == 302


def test_an_invitation_makes_one_member_in_its_role(api, project, owner):
    url = f"/api/v1/projects/{project.id}/invitations/"
    path = link(api(owner).post(url, {"role": "annotator"}))
    assert path.split("/")[2] not in str(list(Invitation.objects.values()))
    sign_up(api(), path, "newcomer")
    membership = project.memberships.get(user__username="newcomer")
    assert (membership.role, membership.user.is_superuser) == ("annotator", False)
    assert sign_up(api(), path, "another").status_code == 404


def test_someone_with_an_account_joins_with_it_but_not_by_looking(api, project, outsider):
    path, client = accounts.invite(project=project, role="annotator"), api(outsider)
    assert "Join as outsider" in client.get(path).text
    assert not project.memberships.exists()
    client.post(path)
    assert project.memberships.get().user == outsider


def test_expired_and_withdrawn_invitations_are_refused(api, project, owner):
    expired, withdrawn = (accounts.invite(project=project, role="admin") for _ in range(2))
    first, second = Invitation.objects.all()
    Invitation.objects.filter(id=first.id).update(expires_at=timezone.now() - timedelta(seconds=1))
    api(owner).delete(f"/api/v1/projects/{project.id}/invitations/{second.id}/")
    assert [api().get(path).status_code for path in (expired, withdrawn)] == [404, 404]


def test_log_in_change_password_log_out(api, teammate):
    client, new = api(), "another long passphrase"
    assert client.post("/login/", {"username": "teammate", "password": PASSWORD}).url == "/"
    form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    assert client.post("/password/", form).status_code == 302
    client.post("/logout/")
    assert client.get("/").url.startswith("/login/")
    assert User.objects.get(id=teammate.id).check_password(new)


def test_an_admins_reset_link_sets_the_password_once(api, project, owner, teammate):
    path = link(
        api(owner).post(f"/api/v1/projects/{project.id}/members/{teammate.id}/password-link/")
    )
    client, new = api(), "another long passphrase"
    client.post(client.get(path).url, {"new_password1": new, "new_password2": new})
    assert User.objects.get(id=teammate.id).check_password(new)
    assert "has been used" in api().get(path).text


def test_a_project_admin_cannot_reset_their_way_to_more(api, project, owner, outsider):
    root = accounts.create_user(name="root", password=PASSWORD, site_admin=True)
    for user in (root, outsider):
        members.join(project=project, user=user)
        url = f"/api/v1/projects/{project.id}/members/{user.id}/password-link/"
        assert api(owner).post(url).status_code == 403


def test_the_last_admin_stays(api, project, owner, teammate):
    url = f"/api/v1/projects/{project.id}/members/"
    assert api(owner).delete(f"{url}{owner.id}/").json()["error"]["code"] == "last_admin"
    assert api(owner).put(f"{url}{teammate.id}/", {"role": "admin"}).json()["role"] == "admin"
    assert api(owner).delete(f"{url}{owner.id}/").status_code == 204


def works(api, path):
    return "has been used" not in api().get(path, follow=True).text


def test_a_reset_link_that_was_kept_back_gains_no_later_rights(api, owner, teammate, outsider):
    path = accounts.reset_path_by(owner, teammate)
    assert works(api, path)
    members.join(project=outsider.memberships.get().project, user=teammate, role="admin")
    assert not works(api, path)


@pytest.mark.parametrize("method", ["put", "delete"])
def test_links_are_no_way_back_for_a_former_admin(method, api, project, owner):
    former = member(project, "former", "admin")
    kept = accounts.invite(project=project, role="admin"), accounts.reset_path_by(former, owner)
    url = f"/api/v1/projects/{project.id}/members/{former.id}/"
    assert getattr(api(owner), method)(url, {"role": "annotator"}).status_code < 300
    assert [works(api, path) for path in kept] == [False, False]


def test_links_outlast_the_coming_and_going_of_annotators(api, project, owner, teammate):
    kept = accounts.invite(project=project, role="admin"), accounts.reset_path_by(owner, teammate)
    members.remove(membership=member(project, "guest").memberships.get())
    assert [works(api, path) for path in kept] == [True, True]


@pytest.mark.parametrize(("host", "warned"), [("127.0.0.1:8000", True), ("lab.example.org", False)])
def test_a_link_that_others_cannot_open_says_so(api, project, owner, settings, host, warned):
    settings.ALLOWED_HOSTS = ["*"]
    form = {"action": "invite", "role": "annotator"}
    page = api(owner).post(members_page(project), form, HTTP_HOST=host, follow=True).text
    assert f"http://{host}/join/" in page
    assert ("only on this computer" in page) == warned


def test_a_new_password_ends_the_accounts_tokens(api, teammate, colleague):
    def usable(secret):
        return api().get("/api/v1/me/", headers={"Authorization": f"Token {secret}"}).status_code

    own, others = (tokens.create(user=user, name="Bot")[1] for user in (teammate, colleague))
    client, same = api(), {"new_password1": PASSWORD, "new_password2": PASSWORD}
    form = client.get(accounts.reset_path(teammate)).url
    client.post(form, {"new_password1": "short", "new_password2": "short"})
    assert usable(own) == 200
    client.post(form, same)
    assert (usable(own), usable(others)) == (401, 200)
    client = api(colleague)
    assert client.post("/password/", same | {"old_password": PASSWORD}).status_code == 302
    assert usable(others) == 200
    client.post("/password/", same | {"old_password": PASSWORD, "revoke_tokens": "on"})
    assert usable(others) == 401


def members_page(project):
    return f"/projects/{project.id}/settings/members/"


def test_the_second_of_two_clicks_on_create_account_logs_in_too(api, project):
    path = accounts.invite(project=project, role="annotator")
    sign_up(api(), path, "ada")
    assert sign_up(second := api(), path, "ada").url == "/"
    assert second.get("/api/v1/me/").json()["name"] == "ada"
    assert sign_up(api(), path, "ada", "someone else's guess").status_code == 404
    assert sign_up(api(), path, "bo").status_code == 404


def test_an_invitation_form_that_is_sent_twice_makes_one_link(api, project, owner):
    browser, page = api(owner), members_page(project)
    form = {"action": "invite", "role": "annotator", "nonce": browser.get(page).context["nonce"]}
    assert browser.post(page, form).status_code == 302  # So a reload posts nothing.
    url = browser.post(page, form, follow=True).context["link"]["url"]
    assert project.invitations.count() == 1 and api().get(url).status_code == 200
    assert browser.get(page).context["link"] is None


def test_the_page_shows_a_password_link_once(api, project, owner, teammate):
    form = {"action": "reset", "user": teammate.id}
    url = api(owner).post(members_page(project), form, follow=True).context["link"]["url"]
    assert "Set password" in api().get(url, follow=True).text


def test_a_stale_members_page_removes_nobody_who_has_become_an_admin(api, project, owner, teammate):
    browser, page = api(owner), members_page(project)
    form = {"user": teammate.id, "shown": "annotator"}
    assert [browser.post(page, form | {"role": "admin"}).status_code for _ in "12"] == [302, 302]
    refused = browser.post(page, form | {"action": "remove"})
    assert refused.status_code == 409 and "has become an admin" in refused.text
    assert teammate.memberships.get().role == "admin"


def test_a_site_admin_is_demoted_only_for_the_whole_site(api, project, owner):
    root, other = (accounts.create_user(name=n, password=PASSWORD, site_admin=True) for n in "ro")
    members.join(project=project, user=root, role="admin")
    url = f"/api/v1/projects/{project.id}/members/{root.id}/"
    for refused in (api(owner).put(url, {"role": "annotator"}), api(owner).delete(url)):
        assert (refused.status_code, refused.json()["error"]["code"]) == (409, "site_admin")

    kept_back = [
        accounts.reset_path_by(root, other),
        accounts.invite(project=project, role="admin"),
    ]
    accounts.demote(user=root)
    assert api(owner).delete(url).status_code == 204
    assert api(root).get(f"/api/v1/projects/{project.id}/").status_code == 404
    assert all("has expired" in api().get(link, follow=True).text for link in kept_back)
    with pytest.raises(Refused, match="needs an admin"):
        accounts.demote(user=other)


def test_an_account_that_a_projects_admin_could_enter_is_not_taken_on_trust(project, owner):
    made = accounts.create_user(name="imported", password=None)
    members.join(project=project, user=made)
    assert not accounts.may_be_a_strangers(made)
    made.set_password(PASSWORD)
    assert accounts.may_be_a_strangers(made)
    accounts.vouch_for(made)
    assert not accounts.may_be_a_strangers(made)
    accounts.reset_path_by(owner, made)
    assert accounts.may_be_a_strangers(made)
