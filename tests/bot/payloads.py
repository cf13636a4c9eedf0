"""GitHub's REST objects, with every field that its OpenAPI description requires."""

TIME = "2026-11-03T09:00:00Z"


def _links(base, names):
    return {f"{name}_url": f"{base}/{name}" for name in names.split()}


def _each(names, value):
    return dict.fromkeys(names.split(), value)


def user(api, login):
    url = f"{api}/users/{login.removesuffix('[bot]')}"
    return {
        **_links(url, "avatar events followers following gists html organizations"),
        **_links(url, "received_events repos starred subscriptions"),
        "id": 1,
        "node_id": "U_1",
        "login": login,
        "url": url,
        "type": "Bot" if login.endswith("[bot]") else "User",
        "gravatar_id": "",
        "site_admin": False,
    }


def own_user(api, login):
    return {
        **user(api, login),
        **_each("bio blog company email hireable location name", None),
        **_each("followers following public_gists public_repos", 0),
        **_each("created_at updated_at", TIME),
        "user_view_type": "public",
    }


def repository(api, full_name):
    owner, name = full_name.split("/")
    url = f"{api}/repos/{full_name}"
    return {
        **_links(url, "archive assignees blobs branches clone collaborators comments commits"),
        **_links(url, "compare contents contributors deployments downloads events forks git"),
        **_links(url, "git_commits git_refs git_tags hooks html issue_comment issue_events"),
        **_links(url, "issues keys labels languages merges milestones notifications pulls"),
        **_links(url, "releases ssh stargazers statuses subscribers subscription svn tags"),
        **_links(url, "teams trees"),
        **_each("description homepage language license mirror_url", None),
        **_each("forks forks_count open_issues open_issues_count size stargazers_count", 0),
        **_each("watchers watchers_count", 0),
        **_each("archived disabled fork has_downloads has_issues has_pages", False),
        **_each("has_projects has_wiki", False),
        **_each("created_at pushed_at updated_at", TIME),
        "id": 1,
        "node_id": "R_1",
        "name": name,
        "full_name": full_name,
        "owner": user(api, owner),
        "private": True,
        "url": url,
        "default_branch": "main",
    }


def _end(api, full_name, branch, commit):
    owner = full_name.split("/")[0]
    return {
        "label": f"{owner}:{branch}",
        "ref": branch,
        "sha": commit,
        "repo": repository(api, full_name),
        "user": user(api, owner),
    }


def pull(api, full_name, data):
    url = f"{api}/repos/{full_name}/pulls/{data.number}"
    links = "comments commits statuses html issue review_comments review_comment"
    return {
        **_links(url, f"{links} diff patch"),
        **_each("assignee auto_merge body closed_at mergeable merged_at milestone", None),
        **_each("additions changed_files comments commits deletions review_comments", 0),
        **_each("locked maintainer_can_modify", False),
        **_each("created_at updated_at", TIME),
        "_links": _each(f"{links} self", {"href": url}),
        "id": data.number,
        "node_id": f"PR_{data.number}",
        "number": data.number,
        "url": url,
        "title": "Re-record",
        "labels": [],
        "state": data.state,
        "user": user(api, data.author),
        "author_association": "MEMBER",
        "head": _end(api, data.source, data.branch, data.head),
        "base": _end(api, full_name, data.base, data.base_commit),
        "mergeable_state": "unknown",
        "merged": bool(data.merge_commit),
        "merge_commit_sha": data.merge_commit,
        "merged_by": user(api, "maintainer") if data.merge_commit else None,
    }


def comment(api, full_name, data):
    url = f"{api}/repos/{full_name}/issues"
    return {
        **_each("created_at updated_at", TIME),
        "id": data.id,
        "node_id": f"IC_{data.id}",
        "url": f"{url}/comments/{data.id}",
        "html_url": f"{url}/{data.number}#issuecomment-{data.id}",
        "issue_url": f"{url}/{data.number}",
        "user": user(api, data.author) if data.author else None,
        "body": data.body,
    }


def status(api, full_name, login, posted):
    return {
        **_each("avatar_url description target_url", None),
        **_each("created_at updated_at", TIME),
        **posted,
        "id": 1,
        "node_id": "SC_1",
        "url": f"{api}/repos/{full_name}/statuses/1",
        "creator": user(api, login),
    }
