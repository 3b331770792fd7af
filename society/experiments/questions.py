"""Whether a protocol's runs can answer its contrasts and figures. That is known before any run is made."""

from collections.abc import Collection, Sequence

from dsl.inputs import InputError, brief, inside, repeats
from society.experiments.document import Contrast, Document, Figure, measure_of
from society.experiments.trials import Trial, trials_of
from society.results.measures import POINTS, Subject
from society.runs.roster import Roster


def check_questions(document: Document, trials: Sequence[Trial]) -> None:
    for contrast in document.contrast:
        with inside(f"contrast {brief(contrast.name)}"):
            _check_contrast(contrast, document, trials)
    for figure in document.figure:
        with inside(f"figure {brief(figure.name)}"):
            _check_side(figure, figure.arm, figure.agent, document, trials)
    for name, count in repeats(contrast.name for contrast in document.contrast):
        raise InputError(f"{count} contrasts are named {brief(name)}")


def subject_in(roster: Roster, name: str) -> Subject:
    """An agent, the copies of a table with a `count`, or without a name the society."""
    if not name:
        return Subject(tuple(agent.name for agent in roster.agents if not agent.shadow), is_society=True)
    known = {agent.name: (agent.name,) for agent in roster.agents} | roster.groups
    check_known("agent", name, known)
    return Subject(known[name])


def check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"no {kind} {brief(name)}; there are {', '.join(sorted(known)) or 'none'}")


def _check_contrast(contrast: Contrast, document: Document, trials: Sequence[Trial]) -> None:
    if not contrast.other and not contrast.other_agent:
        raise InputError("give other, an arm to compare with; or other_agent, an agent of the same arm")
    if contrast.other_agent and not contrast.agent:
        raise InputError("other_agent goes with agent")
    if contrast.first in contrast.rivals and contrast.agent == contrast.rival_agent:
        raise InputError("it sets an arm against itself")
    if contrast.published and measure_of(contrast).unit != POINTS:
        raise InputError(f"a published result is in points, and {contrast.measure} is not")
    if contrast.family and contrast.measure == "reputation":
        raise InputError("reputation comes from all the tasks, so it does not go with family")
    for arm, agent in ((contrast.first, contrast.agent), *((arm, contrast.rival_agent) for arm in contrast.rivals)):
        if _check_side(contrast, arm, agent, document, trials).options.blind and measure_of(contrast).needs_answers:
            raise InputError(
                f"arm {arm} is blind, so it pays nobody; for {contrast.measure}, give it blind = false"
            )


def _check_side(
    question: Contrast | Figure, arm: str, agent: str, document: Document, trials: Sequence[Trial]
) -> Trial:
    """Returns the first of its trials."""
    check_known("draw", question.draw, document.draw)
    check_known("arm", arm, document.arm)
    if not (own := trials_of(trials, arm, question.draw)):
        raise InputError(f"arm {arm} does not run on draw {question.draw}")
    if question.family:
        check_known("family", question.family, {task.family for task in own[0].tasks.tasks} - {""})
    if (question.measure == "cost") != bool(question.cost):
        raise InputError('measure = "cost" goes with the name of a reported cost, as in cost = "tokens"')
    if question.measure in ("by_generator", "aliases") and not own[0].tasks.tasks[0].program:
        raise InputError(f"only generated tasks have {question.measure}")
    if agent and own[0].evolution:
        raise InputError(f"arm {arm} evolves, so which agents it will have is not known")
    subject = subject_in(own[0].roster, agent)
    if question.measure == "reputation" and subject.is_society:
        raise InputError("reputation is an agent's, so give agent")
    if question.measure == "concentration" and len(subject.agents) < 2 and not subject.is_society:
        raise InputError("concentration is among several agents, so leave agent out, or name a table with a count")
    is_shadow = any(each.shadow and each.name in subject.agents for each in own[0].roster.agents)
    if is_shadow and measure_of(question).needs_answers:
        raise InputError(f"agent {agent} is a shadow, which is never paid and has no reputation")
    return own[0]
