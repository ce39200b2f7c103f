//! Inlining, forwarding, numbering, unrolling and dead code.

use crate::{TARGET, run_passes};

const DECLARATIONS: &str = r#"shader ps_5_0
type $pair = array f32 2 0
variable @in "in" f32 input {}
variable @out "out" f32 output {}
variable @local "local" f32 local
variable @pair "pair" $pair local
variable @textures "textures" opaque resource {kind=image count=2 image={dimension=d2 lanes=4}}
function &twice "twice"
    %a: f32 = parameter
    %b: f32 = fadd %a, %a
    return %b
function &main "main" entry
    %x: f32 = load @in"#;

/// The ops that are left of `body`, between the load of `%x` and the store of `%y`.
fn ops(body: &str) -> String {
    let text = format!("{DECLARATIONS}\n{body}\nstore [x] %y, @out\nreturn");
    let mut module = prismc_ir::parse(&text).unwrap();
    run_passes(&mut module, TARGET).unwrap();
    let instructions = &module.functions[module.entry].instructions;
    let names: Vec<_> = instructions.iter().map(|instruction| instruction.op.name()).collect();
    names[1..names.len() - 2].join(" ")
}

#[test]
fn equal_calls_are_inlined_once() {
    let body = "call &twice %x\n%p: f32 = result\ncall &twice %x\n%q: f32 = result\n%y: f32 = fmul %p, %q";
    assert_eq!(ops(body), "fadd fmul");
}

#[test]
fn a_store_reaches_its_load() {
    let body = "%p: f32 = sqrt %x\nstore [x] %p, @pair, i32(1)\n%y: f32 = load @pair, i32(1)";
    assert_eq!(ops(body), "sqrt");
}

#[test]
fn an_array_stays_in_memory_only_for_an_index_that_varies() {
    let body = "%i: i32 = ftos %x\nstore [x] %x, @pair, %i\n%y: f32 = load @pair, i32(1)";
    assert_eq!(ops(body), "ftos store load");
}

#[test]
fn a_branch_that_nothing_needs_goes_with_its_condition() {
    let body = "%c: bool = flt %x, f32(0.0)
        ^test = if %c
            store [x] %x, @local
            exit ^test
        else
            exit ^test
        end
        %y: f32 = sqrt %x";
    assert_eq!(ops(body), "sqrt");
}

#[test]
fn precise_reaches_back_and_stops_inexact_folds() {
    let sum = "%p: f32 = sqrt %x\n%q: f32 = fadd %p, f32(0.0)";
    assert_eq!(ops(&format!("{sum}\n%y: f32 = fneg %q")), "sqrt fneg");
    assert_eq!(ops(&format!("{sum}\n%r: f32 = fneg %q\n%y: f32 = precise %r")), "sqrt fadd fneg");
}

#[test]
fn a_loop_is_unrolled_only_if_its_counter_picks_a_texture() {
    let sum = |element: &str| {
        ops(&format!(
            "^loop = loop
                %i: i32 = parameter i32(0)
                %sum: f32 = parameter %x
                %done: bool = sge %i, i32(2)
                ^test = if %done
                    exit ^loop %sum
                else
                    exit ^test
                end
                %texture: handle = element @textures, {element}
                %texel: f32x4 = image_load %texture, i32x2(0, 0), _, i32(0)
                %red: f32 = shuffle [x] %texel
                %more: f32 = fadd %sum, %red
                %next: i32 = iadd %i, i32(1)
                continue ^loop %next, %more
            end
            %y: f32 = result"
        ))
    };
    assert_eq!(sum("%i"), ["element image_load shuffle fadd"; 2].join(" "));
    assert!(sum("i32(1)").starts_with("loop"));
}
