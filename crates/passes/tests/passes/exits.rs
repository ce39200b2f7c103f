//! The shape of lowered exits.

use prismc_ir::{Module, Op, Target};

use crate::evaluate::evaluate;
use crate::{TARGET, run_passes};

struct Lowered {
    module: Module,
    structure: String,
}

/// `body` may read `%x` and write `@out`. The passes must keep what it does.
fn lower(body: &str, target: Target) -> Lowered {
    let declarations = "shader ps_6_0\nvariable @in \"in\" i32 input {}\nvariable @out \"out\" i32 output {}";
    let text = format!("{declarations}\nfunction &main \"main\" entry\n%x: i32 = load @in\n{body}\nreturn");
    let source = prismc_ir::parse(&text).unwrap();
    let mut module = source.clone();
    let structure = run_passes(&mut module, target).unwrap();
    (0..40).for_each(|input| assert_eq!(evaluate(&module, input), evaluate(&source, input), "{module}"));
    Lowered { module, structure }
}

impl Lowered {
    fn ops(&self) -> impl Iterator<Item = Op> {
        self.module.functions[self.module.entry].instructions.iter().map(|instruction| instruction.op)
    }

    fn count(&self, op: Op) -> usize {
        self.ops().filter(|&found| found == op).count()
    }

    fn depth(&self) -> usize {
        let depths = self.ops().scan(0, |depth, op| {
            *depth = *depth + usize::from(op.opens_construct()) - usize::from(op == Op::End);
            Some(*depth)
        });
        depths.max().unwrap()
    }

    /// The indentation, in levels, of each line that is marked.
    fn trampolines(&self) -> Vec<usize> {
        let marked = self.structure.lines().filter(|line| line.contains("trampoline"));
        let level = |line: &str| {
            assert!(line.trim_start().starts_with("end"), "{line}");
            (line.len() - line.trim_start().len()) / 4
        };
        marked.map(level).collect()
    }
}

fn show(value: &str) -> String {
    format!("store [x] {value}, @out\n")
}

/// `if (value == number) jump`.
fn jump_if(value: &str, number: usize, jump: &str) -> String {
    format!("%hit: bool = ieq {value}, i32({number})\n^hit = if %hit\n{jump}\nelse\nexit ^hit\nend\n")
}

/// A loop `^name` that counts `%name` up to `%x`, and shows the count before and after its body.
fn counted(name: &str, body: &str) -> String {
    let (count, stop) = (show(&format!("%{name}")), format!("%stop: bool = uge %{name}, %x\n"));
    let test = format!("{stop}^stop = if %stop\nexit ^{name}\nelse\nexit ^stop\nend\n");
    let step = format!("%more: i32 = iadd %{name}, i32(1)\ncontinue ^{name} %more\n");
    format!("^{name} = loop\n%{name}: i32 = parameter i32(0)\n{test}{count}{body}{count}{step}end\n")
}

/// As an inlined function, whose `return` is `exit ^call`.
fn inlined(body: &str) -> String {
    format!("^call = block\n{body}exit ^call\nend\n{}", show("i32(99)"))
}

fn three_loops(jump: &str) -> Lowered {
    let inner = counted("inner", &jump_if("%inner", 3, jump));
    lower(&(counted("outer", &counted("middle", &inner)) + &show("%x")), TARGET)
}

#[test]
fn a_jump_costs_a_trampoline_after_each_loop_that_it_crosses() {
    assert_eq!(three_loops("exit ^inner").trampolines(), []);
    assert_eq!(three_loops("exit ^middle").trampolines(), [3]);
    assert_eq!(three_loops("exit ^outer").trampolines(), [3, 2]);
    assert_eq!(three_loops("return").trampolines(), []);
}

#[test]
fn a_continue_of_an_outer_loop_crosses_only_those_inside_it() {
    let jump = "%skip: i32 = iadd %outer, i32(2)\ncontinue ^outer %skip";
    assert_eq!(three_loops(jump).trampolines(), [3, 2]);
}

#[test]
fn a_loop_beside_the_jump_gets_no_trampoline() {
    let inner = counted("before", "")
        + &counted("inner", &jump_if("%inner", 3, "exit ^outer"))
        + &counted("after", "");
    let lowered = lower(&counted("outer", &inner), TARGET);
    assert_eq!((lowered.trampolines().len(), lowered.count(Op::If)), (1, 4 + 1 + 1));
}

#[test]
fn a_switch_counts_as_crossed_by_a_break_but_not_by_a_continue() {
    let around = |jump: &str| {
        let cases =
            format!("case i32(2)\n{jump}\ncase i32(1)\n{}exit ^switch\ndefault\nexit ^switch\n", show("%x"));
        lower(&counted("loop", &format!("^switch = switch %loop\n{cases}end\n")), TARGET).trampolines()
    };
    assert_eq!(around("exit ^loop"), [2]);
    assert_eq!(around("continue ^loop i32(7)"), []);
}

#[test]
fn an_exit_in_tail_position_costs_nothing() {
    let lowered = lower(&inlined(&jump_if("%x", 1, &(show("%x") + "exit ^call"))), TARGET);
    assert_eq!((lowered.count(Op::If), lowered.count(Op::Result), lowered.count(Op::Select)), (1, 0, 0));
}

#[test]
fn the_rest_of_a_function_moves_into_the_other_arm_of_an_early_return() {
    let lowered = lower(&inlined(&(jump_if("%x", 1, "exit ^call") + &show("%x"))), TARGET);
    let ops: Vec<_> = lowered.ops().map(Op::name).collect();
    assert_eq!(ops.join(" "), "load ieq if exit else store exit end store return");
}

#[test]
fn loops_without_a_return_get_no_test_after_them() {
    let loops: String = (0..10).map(|_| counted("loop", "")).collect();
    let plain_return = jump_if("%x", 1, "exit ^call");
    let lowered = lower(&inlined(&(plain_return + &loops)), TARGET);
    assert_eq!((lowered.count(Op::Loop), lowered.count(Op::If)), (10, 10 + 1));

    let return_in_loop = counted("first", &jump_if("%first", 2, "exit ^call"));
    let lowered = lower(&inlined(&(return_in_loop + &loops)), TARGET);
    assert_eq!((lowered.count(Op::Loop), lowered.count(Op::If)), (11, 11 + 1 + 1));
    assert_eq!(lowered.trampolines(), []);
}

#[test]
fn a_thousand_early_returns_are_guarded_in_sequence() {
    let returns: String = (0..1000).map(|number| jump_if("%x", number, "exit ^call") + &show("%x")).collect();
    let lowered = lower(&inlined(&returns), Target { nesting: 64, ..TARGET });
    assert!(lowered.depth() <= 20, "{}", lowered.depth());
    assert!(lowered.count(Op::If) <= 2000 && lowered.ops().count() < 20_000);
}

#[test]
fn the_entry_point_returns_only_where_the_target_can() {
    let body = counted("loop", &jump_if("%loop", 2, "return")) + &show("%x");
    assert_eq!(lower(&body, TARGET).count(Op::Return), 2);
    assert_eq!(lower(&body, Target { returns: false, ..TARGET }).count(Op::Return), 1);
}

#[test]
fn the_selector_of_one_trip_does_not_reach_the_next() {
    let search = inlined(&(counted("inner", &jump_if("%outer", 1, "exit ^call")) + &show("i32(7)")));
    let lowered = lower(&counted("outer", &search), TARGET);
    assert_eq!(lowered.count(Op::Loop), 2);
}

#[test]
fn a_loop_does_not_carry_the_values_of_a_jump_that_leaves_it() {
    let cases = "case i32(2)\nexit ^call %loop\ndefault\nexit ^switch\n";
    let search = counted("loop", &format!("^switch = switch %loop\n{cases}end\n"));
    let lowered = lower(
        &format!("^call = block\n{search}exit ^call i32(9)\nend\n%found: i32 = result\n{}", show("%found")),
        TARGET,
    );
    assert_eq!(lowered.count(Op::Parameter), 1, "{}", lowered.module);
}

#[test]
fn the_selector_holds_only_small_numbers() {
    let module = three_loops("exit ^outer").module;
    let function = &module.functions[module.entry];
    let operands = function.instructions.iter().flat_map(|instruction| function.operands(instruction));
    assert!(
        operands.filter_map(|&operand| module.constants.splat(operand)).all(|number| number < 16),
        "{module}"
    );
}
