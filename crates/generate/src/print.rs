//! A program as HLSL.

use std::fmt;

use crate::Flavour;
use crate::operators::{DXC_WRAP_MACRO, Shape, WRAP_MACRO};
use crate::program::{
    Case, Expression, Function, Kind, Loop, LoopForm, Passing, Place, Program, Statement, Step, TRACE, Type,
    Variable,
};

/// Each thread replaces its input with its result.
const COMPUTE_ENTRY: &str = "\
RWStructuredBuffer<uint4> data : register(u0);

[numthreads(THREADS, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    data[id.x] = RUN(data[id.x]);
}";

const PIXEL_ENTRY: &str = "\
float4 input : register(c0);

float4 main() : COLOR
{
    return RUN(input);
}";

const VERTEX_ENTRY: &str = "\
float4 input : register(c0);

float4 main(float4 position : POSITION, out float4 result : TEXCOORD) : POSITION
{
    result = RUN(input);
    return position;
}";

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { program: self, text: String::new(), depth: 0 };
        printer.globals();
        for (index, function) in self.functions.iter().enumerate() {
            printer.function(index, function);
        }
        let entry = match self.flavour {
            flavour if flavour.is_vertex() => VERTEX_ENTRY,
            Flavour::Direct3d9(_) => PIXEL_ENTRY,
            _ => COMPUTE_ENTRY,
        };
        let entry = entry.replace("THREADS", &self.inputs.len().to_string());
        writeln!(
            formatter,
            "{}{}",
            printer.text,
            entry.replace("RUN", &format!("f{}", self.functions.len() - 1))
        )
    }
}

struct Printer<'a> {
    program: &'a Program,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: impl fmt::Display) {
        self.text += &format!("{:indent$}{line}\n", "", indent = 4 * self.depth);
    }

    fn globals(&mut self) {
        self.line(if self.program.flavour == Flavour::Model6 { DXC_WRAP_MACRO } else { WRAP_MACRO });
        for (index, members) in self.program.structs.iter().enumerate() {
            let members =
                members.iter().enumerate().map(|(index, of)| declarator(of, &format!("m{index}")) + "; ");
            self.line(format!("struct S{index} {{ {}}};", members.collect::<String>()));
        }
        for (variable, initial) in &self.program.statics {
            self.line(format!("static {} = {};", self.declaration(*variable), self.expression(initial)));
        }
        self.line("");
    }

    fn function(&mut self, index: usize, function: &Function) {
        let parameters = function.parameters.iter().map(|&(parameter, passing)| {
            let modifier = match passing {
                Passing::In => "",
                Passing::InOut => "inout ",
                Passing::Out => "out ",
            };
            format!("{modifier}{}", self.declaration(parameter))
        });
        let result = function.result.as_ref().map_or("void".to_owned(), |(of, _)| type_name(of));
        self.line(format!("{result} f{index}({})", parameters.collect::<Vec<_>>().join(", ")));
        let outs = function.parameters.iter().filter(|(_, passing)| *passing == Passing::Out);
        let clears = outs.map(|&(out, _)| {
            Statement::Assign(Place::whole(out), Expression::Zero(self.program.variables[out].clone()))
        });
        let last = function.result.iter().map(|(_, last)| Statement::Return(Some(last.clone())));
        self.block(None, &clears.chain(function.body.iter().cloned()).chain(last).collect::<Vec<_>>());
        self.line("");
    }

    fn block(&mut self, first_line: Option<String>, statements: &[Statement]) {
        self.line("{");
        self.depth += 1;
        first_line.into_iter().for_each(|line| self.line(line));
        statements.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
        self.line("}");
    }

    fn statement(&mut self, statement: &Statement) {
        let simple = match statement {
            Statement::Declare(variable, initial) => {
                format!("{} = {}", self.declaration(*variable), self.expression(initial))
            }
            Statement::Assign(place, value) => format!("{} = {}", self.place(place), self.expression(value)),
            Statement::Update(place, operator, operand) => {
                let Shape::Compound(symbol) = operator.shape else {
                    unreachable!("an update has a compound form")
                };
                format!("{} {symbol} {}", self.place(place), self.expression(operand))
            }
            Statement::Evaluate(call) => self.expression(call),
            Statement::Break => "break".to_owned(),
            Statement::Continue => "continue".to_owned(),
            Statement::Return(None) => "return".to_owned(),
            Statement::Return(Some(value)) => format!("return {}", self.expression(value)),
            Statement::Loop(repeat) => return self.repeat(repeat),
            Statement::Switch { attribute, selector, cases } => {
                return self.switch(attribute, selector, cases);
            }
            Statement::If { attribute, condition, then, otherwise } => {
                self.line(format!("{attribute}if ({})", self.expression(condition)));
                self.block(None, then);
                if !otherwise.is_empty() {
                    self.line("else");
                    self.block(None, otherwise);
                }
                return;
            }
        };
        self.line(simple + ";");
    }

    fn repeat(&mut self, Loop { attribute, form, counter, bound, body }: &Loop) {
        let (start, bound, counter) =
            (self.declaration(*counter) + " = 0;", self.expression(bound), name(*counter));
        if *form != LoopForm::For {
            self.line(&start);
        }
        self.line(match form {
            LoopForm::For => format!("{attribute}for ({start} {counter} < {bound}; {counter}++)"),
            LoopForm::While => format!("{attribute}while ({counter}++ < {bound})"),
            LoopForm::DoWhile => format!("{attribute}do"),
            LoopForm::Endless => format!("{attribute}for (;;)"),
        });
        self.block((*form == LoopForm::Endless).then(|| format!("if ({counter}++ >= {bound}) break;")), body);
        if *form == LoopForm::DoWhile {
            self.line(format!("while (++{counter} < {bound});"));
        }
    }

    fn switch(&mut self, attribute: &str, selector: &Expression, cases: &[Case]) {
        self.line(format!("{attribute}switch ({})", self.expression(selector)));
        self.line("{");
        for case in cases {
            for label in &case.labels {
                self.line(label.map_or("default:".to_owned(), |label| format!("case {label}:")));
            }
            let needs_break = !case.falls_through && !case.body.last().is_some_and(Statement::is_jump);
            let body: Vec<Statement> =
                case.body.iter().cloned().chain(needs_break.then_some(Statement::Break)).collect();
            self.block(None, &body);
        }
        self.line("}");
    }

    fn declaration(&self, variable: Variable) -> String {
        declarator(&self.program.variables[variable], &name(variable))
    }

    fn expression(&self, expression: &Expression) -> String {
        let list = |parts: &[Expression]| {
            parts.iter().map(|part| self.expression(part)).collect::<Vec<_>>().join(", ")
        };
        match expression {
            Expression::Literal(Kind::Bool, lane) => (*lane != 0).to_string(),
            Expression::Literal(Kind::Uint, lane) => format!("{lane}u"),
            // A bare integer has a literal type, in which Microsoft's compilers fold with 64 bits.
            Expression::Literal(Kind::Int, lane) => format!("int({})", *lane as i32),
            Expression::Literal(Kind::Float, lane) if (*lane as i32) < 0 => format!("({}.0f)", *lane as i32),
            Expression::Literal(Kind::Float, lane) => format!("{lane}.0f"),
            Expression::Zero(of) => format!("({})0", declarator(of, "").replace(' ', "")),
            Expression::Load(place) => self.place(place),
            Expression::Construct(Type::Array(..) | Type::Struct(_), parts) => {
                format!("{{ {} }}", list(parts))
            }
            Expression::Construct(of, parts) => format!("{}({})", type_name(of), list(parts)),
            Expression::Swizzle(vector, lanes) => format!("({}).{}", self.expression(vector), swizzle(lanes)),
            Expression::Call(function, arguments) => format!("f{function}({})", list(arguments)),
            Expression::Operation(operator, _, operands) => {
                let mut text = operator.text.replace("$N", &lane_suffix(self.program.width(expression)));
                for (placeholder, operand) in ["$A", "$B", "$C"].into_iter().zip(operands) {
                    text = text.replace(placeholder, &self.expression(operand));
                }
                text
            }
        }
    }

    fn place(&self, place: &Place) -> String {
        let steps = place.path.iter().map(|step| match step {
            Step::Member(member) => format!(".m{member}"),
            Step::Index(index) => format!("[{}]", self.expression(index)),
            Step::Lanes(lanes) => format!(".{}", swizzle(lanes)),
        });
        name(place.variable) + &steps.collect::<String>()
    }
}

fn name(variable: Variable) -> String {
    if variable == TRACE { "trace".to_owned() } else { format!("v{variable}") }
}

fn swizzle(lanes: &[usize]) -> String {
    lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane]).collect()
}

fn lane_suffix(lanes: usize) -> String {
    if lanes == 1 { String::new() } else { lanes.to_string() }
}

fn declarator(of: &Type, name: &str) -> String {
    match of {
        Type::Array(element, length) => declarator(element, &format!("{name}[{length}]")),
        _ => format!("{} {name}", type_name(of)),
    }
}

fn type_name(of: &Type) -> String {
    let scalar = |kind: &Kind| format!("{kind:?}").to_lowercase();
    match of {
        Type::Vector(kind, lanes) => scalar(kind) + &lane_suffix(*lanes),
        Type::Matrix { kind, rows, columns } => format!("{}{rows}x{columns}", scalar(kind)),
        Type::Struct(index) => format!("S{index}"),
        Type::Array(..) => unreachable!("an array is named by its declarator"),
    }
}
