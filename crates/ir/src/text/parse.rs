//! Text as a module. Names after a sigil may be any word, and nothing is folded.

use prismc_base::{Id, Position, Profile, Result};
use rustc_hash::FxHashMap;

use super::print::LANE_LETTERS;
use super::{Scanner, Text};
use crate::{
    Constant, Data, DataId, Detail, Flags, Function, FunctionId, Hint, Label, Member, Module, Op, Scalar,
    Storage, Type, Value,
};

/// Reads a module, without validating it.
pub fn parse(text: &str) -> Result<Module> {
    let mut scanner = Scanner::new(text);
    scanner.next_line();
    scanner.expect("shader")?;
    let mut module = Module::new(Profile::parse(scanner.word()?)?);
    if !scanner.at_line_end() {
        module.settings = Text::parse(&mut scanner)?;
    }

    // A call may come before its callee.
    let mut names = Names::default();
    module.functions.truncate(0);
    for header in text.lines().filter_map(|line| line.trim_start().strip_prefix("function &")) {
        names.functions.insert(Scanner::new(header).word()?, module.functions.push(Function::default()));
    }

    let mut parser = Parser { module, names, function: None, open: Vec::new() };
    while scanner.next_line() {
        parser.line(&mut scanner)?;
    }
    Ok(parser.module)
}

#[derive(Default)]
struct Names<'a> {
    types: FxHashMap<&'a str, DataId>,
    variables: FxHashMap<&'a str, Value>,
    functions: FxHashMap<&'a str, FunctionId>,
    values: FxHashMap<&'a str, Value>,
    labels: FxHashMap<&'a str, Label>,
}

struct Parser<'a> {
    module: Module,
    names: Names<'a>,
    function: Option<FunctionId>,
    open: Vec<Label>,
}

fn look_up<'a, T: Copy>(scanner: &mut Scanner<'a>, names: &FxHashMap<&'a str, T>) -> Result<T> {
    scanner.word_as("a declared name", |name| names.get(name).copied())
}

fn value_type(scanner: &mut Scanner<'_>) -> Result<Type> {
    scanner.word_as("a type", |word| {
        let (scalar, lanes) = word.split_once('x').unwrap_or((word, "1"));
        Some(Type::new(
            Scalar::from_name(scalar)?,
            lanes.parse().ok().filter(|lanes| (1..=4).contains(lanes))?,
        ))
    })
}

fn lanes(scanner: &mut Scanner<'_>) -> Result<Vec<u8>> {
    let lane = |letter| LANE_LETTERS.iter().position(|&known| known == letter).map(|lane| lane as u8);
    scanner.word_as("lanes", |word| word.chars().map(lane).collect())
}

impl<'a> Parser<'a> {
    fn line(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        if scanner.eat("type") {
            scanner.expect("$")?;
            let name = scanner.word()?;
            scanner.expect("=")?;
            let data = self.aggregate(scanner)?;
            self.names.types.insert(name, self.module.data.intern(data));
        } else if scanner.eat("variable") {
            scanner.expect("@")?;
            let (key, name) = (scanner.word()?, scanner.string()?);
            let (data, storage) = (self.data(scanner)?, self.storage(scanner)?);
            self.names.variables.insert(key, self.module.add_variable(name, data, storage).into());
        } else if scanner.eat("function") {
            scanner.expect("&")?;
            let id = look_up(scanner, &self.names.functions)?;
            self.module.functions[id].name = scanner.string()?;
            self.function = Some(id);
            self.names.values.clear();
            if scanner.eat("entry") {
                self.module.entry = id;
            } else if scanner.eat("patch_constants") {
                self.module.patch_constants = Some(id);
            }
        } else {
            self.instruction(scanner)?;
        }
        if scanner.at_line_end() { Ok(()) } else { Err(scanner.error("the end of the line")) }
    }

    fn aggregate(&mut self, scanner: &mut Scanner<'a>) -> Result<Data> {
        Ok(match scanner.word()? {
            "words" => Data::Words { stride: Text::parse(scanner)? },
            "struct" => Data::Struct {
                name: scanner.string()?,
                members: scanner.list("(", ")", |scanner| {
                    Ok(Member {
                        name: scanner.string()?,
                        data: self.data(scanner)?,
                        offset: Text::parse(scanner)?,
                    })
                })?,
            },
            kind @ ("array" | "matrix") => Data::Array {
                element: self.data(scanner)?,
                length: Text::parse(scanner)?,
                stride: Text::parse(scanner)?,
                matrix: kind == "matrix",
            },
            _ => return Err(scanner.error("an array, a matrix, a struct or words before this")),
        })
    }

    fn data(&mut self, scanner: &mut Scanner<'a>) -> Result<DataId> {
        if scanner.eat("$") {
            return look_up(scanner, &self.names.types);
        }
        let data = match scanner.eat("opaque") {
            true => Data::Opaque,
            false => Data::Leaf { signed: scanner.eat("signed"), ty: value_type(scanner)? },
        };
        Ok(self.module.data.intern(data))
    }

    fn storage(&mut self, scanner: &mut Scanner<'a>) -> Result<Storage> {
        Ok(match scanner.word()? {
            "local" => Storage::Local,
            "private" => Storage::Private,
            "shared" => Storage::Shared,
            "payload" => Storage::Payload,
            "ray_query" => Storage::RayQuery,
            "table" => Storage::Table(scanner.list("[", "]", |scanner| self.value(scanner))?),
            "specialization" => {
                Storage::Specialization { id: Text::parse(scanner)?, default: self.value(scanner)? }
            }
            "input" => Storage::Input(Box::new(Text::parse(scanner)?)),
            "output" => Storage::Output(Box::new(Text::parse(scanner)?)),
            "resource" => Storage::Resource(Box::new(Text::parse(scanner)?)),
            _ => return Err(scanner.error("a storage before this")),
        })
    }

    fn instruction(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let id = self.function.ok_or_else(|| scanner.error("a declaration"))?;
        let index = self.module.functions[id].instructions.len();
        let (mut name, mut ty) = (None, Type::VOID);
        if scanner.eat("%") {
            name = Some(scanner.word()?);
            scanner.expect(":")?;
            ty = value_type(scanner)?;
            scanner.expect("=")?;
        } else if scanner.eat("^") {
            self.names.labels.insert(scanner.word()?, Label::new(index));
            scanner.expect("=")?;
        }
        let op = Op::parse(scanner)?;
        let flags = if scanner.eat("!") { Flags::parse(scanner)? } else { Flags::empty() };
        let detail = self.detail(scanner, op)?;
        let mut operands = Vec::new();
        while !scanner.at_line_end() {
            operands.push(self.value(scanner)?);
        }
        if op.opens_construct() {
            self.open.push(Label::new(index));
        } else if op == Op::End {
            self.open.pop();
        }
        let value = self.module.functions[id].push((op, ty, detail), &operands, flags, Position::default());
        self.names.values.extend(name.map(|name| (name, value)));
        Ok(())
    }

    fn detail(&mut self, scanner: &mut Scanner<'a>, op: Op) -> Result<Detail> {
        if op.divides_construct() || op == Op::End {
            return self
                .open
                .last()
                .map(|&label| Detail::Label(label))
                .ok_or_else(|| scanner.error("an open construct"));
        } else if scanner.eat("^") {
            return look_up(scanner, &self.names.labels).map(Detail::Label);
        } else if scanner.eat("&") {
            return look_up(scanner, &self.names.functions).map(Detail::Function);
        } else if !scanner.eat("[") {
            let hinted = matches!(op, Op::If | Op::Loop | Op::Switch);
            return Ok(if hinted { Detail::Hint(Hint::None) } else { Detail::None });
        }
        let detail = match op {
            Op::If | Op::Loop | Op::Switch => Detail::Hint(Text::parse(scanner)?),
            Op::Shuffle => {
                let lanes = lanes(scanner)?;
                Detail::Lanes(std::array::from_fn(|place| lanes.get(place).copied().unwrap_or(0)))
            }
            Op::Store => Detail::Mask(lanes(scanner)?.iter().fold(0, |mask, lane| mask | 1 << lane)),
            Op::Atomic | Op::AtomicAddress => Detail::Atomic(Text::parse(scanner)?),
            Op::Barrier => Detail::Barrier(Text::parse(scanner)?),
            Op::WaveReduce | Op::WaveCountBits => {
                Detail::Reduce(Text::parse(scanner)?, Text::parse(scanner)?)
            }
            Op::RayGet => Detail::Ray(Text::parse(scanner)?),
            Op::PairedImage => Detail::Dimension(Text::parse(scanner)?),
            _ => Detail::Index(Text::parse(scanner)?),
        };
        scanner.expect("]")?;
        Ok(detail)
    }

    fn value(&mut self, scanner: &mut Scanner<'a>) -> Result<Value> {
        if scanner.eat("_") {
            return Ok(Value::NONE);
        } else if scanner.eat("%") {
            return look_up(scanner, &self.names.values);
        } else if scanner.eat("@") {
            return look_up(scanner, &self.names.variables);
        }
        let ty = value_type(scanner)?;
        let lanes = scanner.list("(", ")", |scanner| match scanner.eat("_") {
            true => Ok(None),
            false => scanner.word_as("a number", |word| number(ty.scalar, word)).map(Some),
        })?;
        if lanes.len() != ty.lanes.into() || ty.scalar.bits() == 0 {
            return Err(scanner.error("one number for each lane before this"));
        }
        let mut constant = Constant::from_lanes(ty, |lane| lanes[lane].unwrap_or(0));
        constant.undefined = lanes.iter().rev().fold(0, |mask, lane| mask << 1 | u8::from(lane.is_none()));
        Ok(self.module.constants.intern(constant))
    }
}

fn number(scalar: Scalar, word: &str) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    match scalar {
        Scalar::Bool => word.parse::<bool>().ok().map(u64::from),
        Scalar::F64 => word.parse().ok().map(f64::to_bits),
        Scalar::F16 | Scalar::F32 => {
            word.parse::<f32>().ok().map(|number| scalar.encode_float(number.into()))
        }
        _ => word.parse::<i128>().ok().map(|number| number as u64),
    }
}
