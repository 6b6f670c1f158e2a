"""Tunes a peer in hindsight, to the fewest questions with which it ends within ε.

The grids are too large to try in full. The search takes a few fixed points and then
random ones, goes on near the most promising, and stops after a fixed amount of work.
"""

import math
import random
from dataclasses import dataclass

from peer import Peer, Setting, Stream, decisions

# Work is counted in samples, not in seconds, so that every machine finds the same.
WORK = 2_000_000
WORK_OF_QUESTION, WORK_OF_TRIAL = 5, 300
# That would be too few trials of a stream longer than this. It gets more work in
# proportion, and one more start: the best setting for its first samples.
LONG, REHEARSED = 25_000, 5_000
# The share of the work after which no more random points are tried.
EXPLORING = 0.25
# How often a setting is tried again at most, asking more or less.
RETRIES = 4


@dataclass(frozen=True)
class Trial:
    setting: Setting
    samples: int
    asked: int
    wrong: int


class Search:
    def __init__(self, peer: Peer, stream: Stream, epsilon: float):
        self.peer, self.stream, self.coins = peer, stream, random.Random(1)
        self.samples, self.epsilon = len(stream.classes), epsilon
        self.allowed = int(epsilon * self.samples)
        # Asking everything needs no setting.
        self.best = Trial({}, self.samples, self.samples, 0)
        self.trials: dict[str, Trial] = {}
        # Each setting's rank: the questions to beat, over the share that it lasted.
        self.ranking: list[tuple[float, Setting]] = []
        self.work = 0

    def run(self, hint: Setting) -> Trial:
        grid, work = self.peer.grid, WORK * max(self.samples / LONG, 1)
        starts = [dict(zip(grid, values)) for values in self.peer.starts]
        if self.samples > LONG:
            head = Stream(
                self.stream.points[:REHEARSED], self.stream.classes[:REHEARSED]
            )
            starts.insert(0, Search(self.peer, head, self.epsilon).run(hint).setting)
        for setting in filter(None, [hint, *starts]):
            self.throttle(setting)
        while self.work < work and self.best.asked > 1:
            if self.best.setting and self.work > EXPLORING * work:
                self.throttle(self.near_promising())
            else:
                self.throttle({knob: self.coins.choice(grid[knob]) for knob in grid})
        return self.best

    def near_promising(self) -> Setting:
        self.ranking.sort(key=lambda entry: entry[0])
        place = min(int(self.coins.expovariate(1 / 4)), len(self.ranking) - 1)
        setting = self.ranking[place][1]
        for knob in self.coins.sample(list(setting), self.coins.randint(1, 3)):
            steps = math.ceil(self.coins.expovariate(10 / len(self.peer.grid[knob])))
            setting = self.moved(setting, knob, self.coins.choice([-steps, steps]))
        return setting

    def throttle(self, setting: Setting) -> None:
        """Asks more while too many are wrong, or less while not, until that turns."""
        trial = self.attempt(setting)
        direction = 1 if trial.wrong > self.allowed else -1
        for _ in range(RETRIES):
            # The sooner a trial was stopped, the further off it is.
            steps = self.coins.randint(1, 2) + 3 * math.log2(
                self.samples / trial.samples
            )
            knob = self.coins.choice(self.peer.throttles)
            trial = self.attempt(
                self.moved(trial.setting, knob, direction * int(steps))
            )
            if (trial.wrong > self.allowed) != (direction > 0):
                break

    def moved(self, setting: Setting, knob: str, steps: int) -> Setting:
        values = self.peer.grid[knob]
        place = values.index(setting[knob]) + steps
        return setting | {knob: values[min(max(place, 0), len(values) - 1)]}

    def attempt(self, setting: Setting) -> Trial:
        self.work += WORK_OF_TRIAL
        if str(setting) not in self.trials:
            trial = self.trials[str(setting)] = self.play(setting)
            self.work += trial.samples + WORK_OF_QUESTION * trial.asked
            # With no answer, a peer is right only by how the classes are numbered.
            if 0 < trial.asked < self.best.asked and trial.wrong <= self.allowed:
                self.best = trial
            rank = self.best.asked * self.samples / trial.samples
            self.ranking.append((rank, setting))
        return self.trials[str(setting)]

    def play(self, setting: Setting) -> Trial:
        """Stops as soon as it cannot beat the best."""
        guesses = decisions(self.peer.quick, self.stream, setting)
        samples = asked = wrong = 0
        for guess, truth in zip(guesses, self.stream.classes):
            samples += 1
            if guess is None:
                asked += 1
            elif guess != truth:
                wrong += 1
            if asked >= self.best.asked or wrong > self.allowed:
                break
        return Trial(setting, samples, asked, wrong)
