import pytest

import tickwise as tw
from tests.compiler.kit import FIELDS, LOGIC, asset, errors, table, tree
from tickwise.compiler import check_text
from tickwise.compiler.terms import Bound, Read

ERRAND = """subtrees:
  errand:
    parameters: {pace: {type: float}}
    initial: Go
    states:
      Rest:
      Go: {logic: walk, config: {speed: $pace}}
    transitions:
      - {from: Go, to: Rest, when: distance < pace}
      - {from: any, to: succeeded, on: hit}
"""
LIBRARY = asset("""
    context: {steps: 0}
    parameters: {stride: 1}
    layers:
      main: {kind: tree, states: {Step: {on_update: steps += stride}}}
""")


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "game"
    (folder / "ai").mkdir(parents=True)
    (folder / "pyproject.toml").touch()
    (folder / "lib.yaml").write_text(LIBRARY)
    return folder


def linking(project, keys):
    path = project / "ai" / "host.yaml"
    path.write_text(tree(f"states: {{A: {{{keys}}}}}", head=""))
    return path


def test_each_link_is_a_copy_with_its_own_ids_and_values():
    links = "A: {link: errand, config: {pace: 2}}, B: {link: errand, config: {pace: $reach}}"
    main = table(
        tree(f"states: {{{links}}}\ntransitions: [{{from: A, to: B.Rest}}]", FIELDS + ERRAND)
    )
    assert [row.path for row in main.states] == ["A", "A.Rest", "A.Go", "B", "B.Rest", "B.Go"]
    assert len({row.id for row in main.states + main.transitions}) == 11
    assert (main.states[3].is_link, main.states[3].initial) == (True, 5)
    assert main.states[2].logic.config == (("speed", 2.0),)
    assert main.states[5].logic.config == (("speed", Bound(Read("reach"))),)
    assert [(row.sources, row.target, row.ends) for row in main.transitions] == [
        ((2,), 1, None), ((0,), 0, tw.SUCCEEDED), ((5,), 4, None), ((3,), 3, tw.SUCCEEDED),
        ((0,), 4, None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("config", "expected"),
    [("", ("bad-config", "errand")), ("pace: $seen", ("bad-binding", "$seen"))],
)
def test_parameters_are_checked(config, expected):
    text = tree(f"states: {{A: {{link: errand, config: {{{config}}}}}}}", FIELDS + ERRAND)
    assert errors(text) == [expected]


def test_a_subtree_that_nothing_mounts_is_checked_and_adds_nothing():
    text = tree("states: {A: }", FIELDS + ERRAND)
    assert tw.loads(text, LOGIC).manifests.operations == ()
    assert errors(text.replace("< pace", "< pcae")) == [("unknown-name", "pcae")]


def test_runaway_expansion_is_refused():
    levels = "".join(
        f"  s{n}: {{states: {{A: {{link: s{n + 1}}}, B: {{link: s{n + 1}}}}}}}\n" for n in range(40)
    )
    text = tree("states: {A: {link: s0}}", f"subtrees:\n{levels}  s40: {{states: {{A: }}}}")
    assert [code for code, _ in errors(text)] == ["too-complex"]


def test_another_assets_declarations_are_merged_unless_the_link_supplies_them(project):
    graph = tw.load(linking(project, "link: ../lib.yaml"))
    assert graph.manifests.context.names == ("steps", "stride")
    assert graph.links == (str((project / "lib.yaml").resolve()),)
    graph = tw.load(linking(project, "link: '../lib.yaml#main', config: {stride: 5}"))
    assert graph.manifests.context.names == ("steps",)
    world = tw.World()
    bob = world.add(graph).spawn()
    world.tick()
    assert (bob.state(), bob.context.steps) == ("A.Step", 5)


def test_the_cache_follows_a_linked_file(project):
    host, library = linking(project, "link: ../lib.yaml"), project / "lib.yaml"
    first = tw.load(host)
    assert tw.load(host) is first
    library.write_text(LIBRARY.replace("+= stride", "+= strdie"))
    (error,) = tw.check(host).errors
    assert (error.location.file, error.location.line) == (str(library.resolve()), 6)
    library.unlink()
    assert [each.code for each in tw.check(host).errors] == ["bad-link"]
    library.write_text(LIBRARY)
    assert tw.load(host).fingerprint == first.fingerprint


@pytest.mark.parametrize("link", ["../../outside.yaml", "door.yaml"])
def test_a_link_cannot_leave_the_project(project, link):
    outside = project.parent / "outside.yaml"
    outside.write_text(LIBRARY)
    try:
        (project / "ai" / "door.yaml").symlink_to(outside)
    except OSError:
        pytest.skip("symbolic links are not allowed here")
    found = tw.check(linking(project, f"link: {link}"))
    (error,) = found.errors
    assert (error.code, found.links) == ("link-outside-project", ())
    assert error.excerpt[error.location.column - 1 :].startswith(link)


def test_a_cycle_through_unsaved_text(project):
    (project / "lib.yaml").write_text(tree("states: {Back: {link: new.yaml}}", head=""))
    found = check_text(tree("states: {A: {link: lib.yaml}}", head=""), file=project / "new.yaml")
    assert [each.code for each in found.errors] == ["link-cycle"]
