"""What `hark context` prints."""

from recorder.cli.agent_access import asking_agent, log_if_agent
from recorder.cli.rendering import reading
from recorder.cli.screen import print_json, say
from recorder.recall.context import DEFAULT_BUDGET, project_context
from recorder.recall.documents import project_fields
from recorder.recall.fencing import token_count
from recorder.recall.scope import chosen_project, current_session


def answer(
    agent: str | None = None, budget: int = DEFAULT_BUDGET, project: str | None = None, as_json: bool = False
) -> None:
    agent = asking_agent(agent)
    with reading() as store:
        chosen = chosen_project(store, project)
        context = project_context(store, chosen, agent, budget, session=current_session(store.paths))
        if as_json:
            size = {"tokens": token_count(context.text), "budget": budget, "truncated": context.truncated}
            contents = {"agent": agent, "text": context.text, "memories": context.memory_ids}
            print_json(project_fields(store, chosen.id) | contents | size)
        else:
            say(context.text)
        log_if_agent(store, agent, "hark context", "", context.memory_ids, context.text, chosen.id)
