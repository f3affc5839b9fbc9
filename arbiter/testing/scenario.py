"""Playing a scenario through the real referee."""

from contextlib import AsyncExitStack

import chess
import trio
from msgspec.structs import replace

from arbiter.config.tables.refereeing import Deadlines
from arbiter.config.tables.scenario import ANY_MOVE, Scenario, Side, Step
from arbiter.config.tables.time import Time
from arbiter.engines.timing import now_ns
from arbiter.hosts.host import HostSetup
from arbiter.hosts.local import open_local_host
from arbiter.play.plan import player_spec
from arbiter.play.player import Player
from arbiter.play.record import GameRecord
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.notation import IllegalMove, read_move
from arbiter.rules.outcome import Ending, side_name
from arbiter.testing.assertions import failed_assertions
from arbiter.testing.evidence import forfeit_lines
from arbiter.testing.results import CaseVerdict
from arbiter.testing.scenario_clock import RealTimeEngine, ScenarioClock, ScriptedPlayer
from arbiter.tournament.finding import Finding

_ACTIONS: dict[str, Action] = {
    "offer": actions.Offer(),
    "accept": actions.Accept(),
    "decline": actions.Decline(),
    "resign": actions.Resign(),
    "take-back": actions.TakeBack(),
    "confirm": actions.Confirm(),
    "disconnect": actions.Forfeit(Ending.DISCONNECT),
    "abort": actions.Abort(),
}


def play_scenario(scenario: Scenario, deadlines: Deadlines) -> CaseVerdict:
    """Play a resolved scenario up to the first step that fails. This starts trio, on a clock of its own."""
    clock = ScenarioClock()
    return trio.run(_play, scenario, deadlines, clock, clock=clock.trio_clock)


async def _play(scenario: Scenario, deadlines: Deadlines, clock: ScenarioClock) -> CaseVerdict:
    specs = [_player_spec(scenario.white, "White", deadlines), _player_spec(scenario.black, "Black", deadlines)]
    records: list[GameRecord] = []
    async with AsyncExitStack() as cleanup:
        players: list[Player] = []
        for side, spec in zip((scenario.white, scenario.black), specs, strict=True):
            if spec.engine is None:
                players.append(ScriptedPlayer(clock, person=side.person, patience_s=deadlines.search))
            else:
                host = await cleanup.enter_async_context(open_local_host(HostSetup()))
                await host.check(spec, scenario.rules, Opening(scenario.fen))
                players.append(RealTimeEngine(clock, spec.engine, host.pool))
        game = GameSpec(white=specs[0], black=specs[1], opening=Opening(scenario.fen), rules=scenario.rules)
        referee = Referee(game, *players)

        async def run_referee() -> None:
            records.append(await referee.play())

        async with trio.open_nursery() as nursery:
            nursery.start_soon(run_referee)
            try:
                verdict = await _StepRunner(referee, clock).run(scenario.steps)
            finally:
                clock.switch(real=True)
            referee.act(chess.WHITE, actions.Abort("the scenario is over"), now_ns())
    if verdict.passed or not any(spec.engine for spec in specs):
        return verdict
    return replace(verdict, details=(*verdict.details, *forfeit_lines(records[0])))


def _player_spec(side: Side, colour: str, deadlines: Deadlines) -> PlayerSpec:
    time = side.time or Time()
    if side.engine is None:
        return PlayerSpec(name=colour, time=time.time_control())
    # The side's time already includes the engine's own, which must not be applied a second time.
    return replace(player_spec(side.engine, time, deadlines), time=time.time_control())


class _StepRunner:
    """Carries out a scenario's steps.

    Nothing is awaited between an action and its assertions, so an engine's reply cannot slip in between.
    """

    def __init__(self, referee: Referee, clock: ScenarioClock) -> None:
        self._referee, self._game, self._clock = referee, referee.game, clock
        self._first_mover = self._game.board.turn
        self._plies = 0  # This counts the plies that the script has reached; an engine may be one ahead.

    async def run(self, steps: tuple[Step, ...]) -> CaseVerdict:
        await self._clock.until(lambda: self._clock.started)
        for number, step in enumerate(steps, 1):
            if faults := await self._take(step):
                findings = tuple(Finding(f"step {number}", False, f"step {number}: {fault}") for fault in faults)
                return CaseVerdict(f"at step {number} of {len(steps)}", False, findings, self._state())
        return CaseVerdict("", True)

    async def _take(self, step: Step) -> list[str]:
        """Carry out one step, and return what did not go as it says."""
        refusal = None
        for token in step.listed_moves:
            side = self._first_mover == (self._plies % 2 == 0)
            answer = await self._do(side, token, step.after, confirm=True)
            if answer is not None:
                return [answer if isinstance(answer, str) else _refused(side, token, answer)]
        if (action := step.white or step.black) is not None:
            side = step.white is not None
            answer = await self._do(side, action, step.after)
            if isinstance(answer, str):
                return [answer]
            if (refusal := answer) is not None and step.refused is None:
                return [_refused(side, action, refusal)]
        elif step.moves is None:
            await self._wait(step.after)
        return list(failed_assertions(step, self._game, refusal, now_ns()))

    async def _do(
        self, side: chess.Color, action: str, after_s: float, *, confirm: bool = False
    ) -> Refusal | str | None:
        """Carry out one action. Return None if it was done, or else the refusal, or a text on what went wrong."""
        await self._wait(after_s)
        spec = self._referee.spec
        if (spec.white if side else spec.black).engine is not None:
            return await self._await_engine(side, action)
        plies = len(self._game.plies)
        answer = self._referee.act(side, _action(action), now_ns())
        if confirm and answer is Effect.PROVISIONAL:
            answer = self._referee.act(side, actions.Confirm(), now_ns())
        if len(self._game.plies) > plies:
            self._plies = plies + 1
        elif confirm and not isinstance(answer, Refusal):
            return f"{side_name(side)}'s {action} was not played: {self._reason()}"
        return answer if isinstance(answer, Refusal) else None

    async def _await_engine(self, side: chess.Color, action: str) -> str | None:
        game, name = self._game, side_name(side)
        if side != (self._first_mover == (self._plies % 2 == 0)):
            return f"expected a move by {name}, but it is {side_name(not side)}'s turn"
        await self._clock.until(lambda: len(game.plies) > self._plies or game.outcome)
        if len(game.plies) == self._plies:
            return f"expected a move by {name}, but the game is over: {self._reason()}"
        self._plies += 1
        if action.strip() == ANY_MOVE:
            return None
        board, played = game.board.position(len(game.plies) - 1), game.plies[-1]
        try:
            wanted = [read_move(board, token).uci() for token in action.split()[::2]]
        except IllegalMove as illegal:
            return f"expected {action} by {name}, which is illegal: {illegal}"
        return None if played.uci in wanted else f"{name} played {played.san}; expected {action}"

    async def _wait(self, seconds: float) -> None:
        if seconds:
            with trio.move_on_at((now_ns() + round(seconds * 1e9)) / 1e9):
                await self._clock.until(lambda: self._game.outcome)

    def _reason(self) -> str:
        return "the game goes on" if self._game.outcome is None else self._game.outcome.reason

    def _state(self) -> tuple[str, ...]:
        moves = " ".join(ply.san for ply in self._game.plies)
        return f"moves: {moves or 'none'}", f"position: {self._game.board.fen()}"


def _action(action: str) -> Action:
    match action.split():
        case ["claim"]:
            return actions.Claim()
        case ["claim", "1-0" | "0-1" | "1/2-1/2" as result]:
            return actions.Claim(result)  # type: ignore[arg-type, unused-ignore]
        case ["claim", move]:
            return actions.Claim(move=move)
    return _ACTIONS.get(action.strip()) or actions.Move(action)


def _refused(side: chess.Color, action: str, refusal: Refusal) -> str:
    return (
        f"{side_name(side)}'s {action} was refused as {refusal.reason} ({refusal.message}); expected it to be accepted"
    )
