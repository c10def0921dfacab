import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env


@pytest.fixture
def duel(example):
    return example("gymnasium_env", "duel")


@pytest.mark.filterwarnings("error")
def test_it_passes_check_env(duel):
    assert duel.OGRE.warnings == ()
    check_env(gym.make("Duel-v0").unwrapped)


def test_good_play_wins_and_standing_still_loses(duel):
    env = gym.make("Duel-v0")
    assert [duel.play(env, seed) for seed in range(3)] == [3.0] * 3
    env.reset(seed=0)
    assert {env.step(duel.WAIT)[1] for _ in range(40)} == {0.0, -1.0}


def test_the_seed_decides_the_episode(duel):
    def episode(seed):
        env = gym.make("Duel-v0")
        env.reset(seed=seed)
        return [env.step(duel.WAIT)[0].tolist() for _ in range(80)]

    assert episode(1) == episode(1) != episode(2)
