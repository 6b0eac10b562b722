import os
import signal

from harness import FLUID, THERMO, DeckTest
from run_cases import tables_in, text_of

# Commands that follow FLUID, the last of which is at fault, and what the message must hold.
MISTAKES = {
    "fix 1 all nve\nfix 2 all nvt temp 1 1 0.1\nrun 1": "fix 1 and fix 2 .* atom",
    "fix 1 all nvt temp 0 1 0.1": "start temperature must be above zero",
    "fix 1 all npt temp 1 1 0.1 iso 1 1 1": "unsupported fix style 'npt'",
    "fix 1 all langevin 1 1 1 5 gjf vhalf": "unsupported keyword 'gjf'",
    "fix 1 all addforce 1 0 0 region box": "unsupported word 'region'",
    "fix 1 all ave/time 3 2 10 c_thermo_temp": "multiple of Nevery",
    "change_box all x scale 2": "'change_box' is not supported",
    "shell echo": "shell is not supported",
    "timestep 0,005": "decimal point",
    "thermo v_next": r"\$\{name\}",
    "thermo_style custom step tmep": "did you mean 'temp'",
    "thermo_modify format float %n": "not a format",
    "variable a equal 1/0\nprint $a": "not finite",
    "variable a atom sqrt(x-2)\nvelocity all set v_a 0 0": "not finite",
    "variable a atom 1/x\nwrite_dump all custom d id v_a": r"column v_a of atom \d+ is not finite",
    "timestep 1\nfix 1 all nve\nrun 100": r"blew up by step \d+: .*atom \d+",
    "create_atoms 1 single 9 9 9": "outside the box",
    "delete_atoms overlap 50 all all": "more than the box is thick",
    "jump SELF nowhere": "no 'label nowhere'",
    "read_data other add append": "add' is not supported",
    "read_restart other": "before the box is defined",
}

PAST_LIMITS = {
    "replicate 1000 1000 1000": "too many for the memory",
    "create_atoms 1 random 1000000000000 5 NULL": "too many for the memory",
    "clear\nregion a block 0 1 0 1 0 1\ncreate_box 2001 a": "between 1 and 2000",
    "\n".join(f"group g{k} empty" for k in range(32)): "limit of 32 groups",
    "print $(" + "(" * 200 + "1" + ")" * 200 + ")": "deeper than the limit of 100",
    "variable a equal v_a\nprint $a": "refer to itself",
    "print " + "x" * (1 << 20): "limit of 1048576 characters",
    "pair_style lj/class2 1e6\nrun 0": "limit of 1000 box lengths",
    "pair_coeff 1 2 1 1 1e308": "past the limit of 1",
    "run 9007199254740993": "between 0 and",
}

OUTPUTS = ["dump 1 all atom 1 {}\nrun 2", "write_dump all xyz {}", "write_data {}",
           "write_restart {}", "log {}\nrun 0", "print text file {}",
           "fix 1 all ave/time 1 1 1 c_thermo_temp file {}"]


class Refusals(DeckTest):
    def test_mistakes_and_limits_name_their_line(self) -> None:
        for commands, complaint in (MISTAKES | PAST_LIMITS).items():
            with self.subTest(complaint):
                line = (FLUID + commands).count("\n") + 1
                self.assert_refused(FLUID + commands, f"in.deck:{line}: .*{complaint}")

    def test_a_fault_on_one_rank_ends_all_with_one_message(self) -> None:
        for commands, complaint in (
                ("variable a atom 1/(id-7)\nwrite_dump all custom d v_a", "atom 7"),
                ("variable a atom 1+2*(id==50)\nset group all type v_a", "atom 50"),
                ("dump 1 all atom 1 /dev/full\nfix 1 all nve\nrun 50", "No space left"),
                ("write_restart /dev/full", "No space left")):
            with self.subTest(commands):
                self.assert_refused(FLUID + commands, complaint, ranks=3)

    def test_output_that_cannot_be_written_is_an_error(self) -> None:
        for command in OUTPUTS:
            for path in "/dev/full", "no/such/folder":
                with self.subTest(command, path=path):
                    self.assert_refused(FLUID + command.format(path), f"cannot write '{path}'")

    def test_a_data_file_with_angles_is_refused_by_name(self) -> None:
        (self.folder / "water.data").write_text("water\n\n3 atoms\n2 bonds\n1 angles\n")
        self.assert_refused("atom_style full\nread_data water.data", "water.data:5: .*angles")

    def test_the_log_never_replaces_the_deck(self) -> None:
        self.assert_refused(FLUID, "overwrite the deck", "-log", "in.deck")
        self.assertEqual((self.folder / "in.deck").read_text(), FLUID)

    def test_quit_sets_the_exit_status(self) -> None:
        self.assertEqual(self.finish(self.start("quit 7\nnonsense\n"), 7), "")


class Signals(DeckTest):
    DECK = FLUID + THERMO + """
fix 1 all nve
dump 1 all atom 1 out.dump
restart 100000000 last.*
thermo 5
run 100000000
print unreached file unreached
"""

    def test_a_signal_ends_the_run_at_a_step_with_all_output(self) -> None:
        for number, ranks in (signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGTERM, 3):
            with self.subTest(signal=number, ranks=ranks):
                self.interrupt(number, ranks)

    def interrupt(self, number: signal.Signals, ranks: int) -> None:
        # One rank alone gets the signal, and the others must follow.
        process = self.start(self.DECK, ranks=ranks,
                             wrapper=["sh", "-c", 'echo $$ >pid; exec "$@"', "sh"])
        self.wait_for(process, lambda: "\n        10 " in text_of(self.folder / "out.log"))
        os.kill(int(text_of(self.folder / "pid")), number)
        errors = self.finish(process, 1)
        last = self.last_table()[-1]
        self.assertIn(f"a signal stopped the run at step {last[0]:.0f};", errors)
        self.assertFalse((self.folder / "unreached").exists())
        frames = tables_in(self.folder / "out.dump")
        self.assertEqual((frames[-4].rows, len(frames[-1].rows)), ([last[:1]], 108))
        resumed = self.run_deck(f"read_restart last.{last[0]:.0f}" + THERMO + "run 0")
        self.assert_same_rows(resumed, [last])


class Check(DeckTest):
    DECK = FLUID + """
fix 1 all nve
fix mean all ave/time 10 10 100 c_thermo_temp file mean.txt
dump 1 all atom 100 frames.*
run 1000000000000
print "$(1/f_mean)" file result.txt
write_restart saved.*
write_data kept.data
log other.log
clear
read_restart saved.*
label wait
run 100
if "$(temp) > 0" then "jump SELF wait"
"""

    def test_it_runs_no_steps_and_touches_no_files(self) -> None:
        (self.folder / "kept.data").write_text("precious")
        self.finish(self.start(self.DECK, "--check"), 0)
        self.assertEqual({path.name for path in self.folder.iterdir()},
                         {"in.deck", "out.log", "kept.data"})
        self.assertEqual((self.folder / "kept.data").read_text(), "precious")

    def test_it_finds_mistakes_after_long_runs(self) -> None:
        for commands, complaint in (
                ("unfx 1", "did you mean 'unfix'"),
                ("write_data no/such/folder", "cannot write"),
                ("fix 1 all print 7 '${typo}'\nrun 10", "no variable 'typo'"),
                ("pair_style lj/cut 2\nrun 10", "no pair coefficients")):
            with self.subTest(commands):
                self.assert_refused(self.DECK + commands, complaint, "--check")
