//! The opcode table of models 4 and 5. Reading, writing, printing and assembling all follow it.
//!
//! A row gives the opcode's number, its name in listings, its operands, the class that statistics
//! count it in, and any [`Part`]s. Operands are one letter each, destinations before the `=`: see
//! [`Kind`].

/// What an operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `f`
    Float,
    /// `d`: two lanes make one value.
    Double,
    /// `i`
    Int,
    /// `u`
    Uint,
    /// `b`: bits, for a logical operation.
    Bits,
    /// `c`: as a source, tested against zero; as a result, all ones or all zeros.
    Condition,
    /// `x`: moved without being looked at, or of a resource's type.
    Any,
    /// `r`: not a value, but the register itself: a resource, a label, or what is declared.
    Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Declaration,
    /// Starts a subroutine, or a part of a hull shader.
    Section,
    Float,
    Int,
    Uint,
    Rounding,
    /// Arithmetic that statistics leave out.
    Arithmetic,
    Conversion,
    Move,
    Select,
    StaticFlow,
    DynamicFlow,
    Emit,
    Cut,
    Sample,
    Compare,
    Bias,
    Gradient,
    Gather,
    LodQuery,
    Load,
    Store,
    Atomic,
    Barrier,
    Other,
}

/// A piece of an instruction's text, and of its tokens.
///
/// Most are named for the [`Control`](super::Control) that holds them. Those that take words take
/// them in order from [`Instruction::words`](super::Instruction::words). A row without
/// [`Part::Operand`] has its operands last, between commas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Operand,
    Comma,
    Test,
    SizeType,
    CountType,
    SyncFlags,
    UavFlags,
    GlobalFlags,
    Dimension,
    Samples,
    Indexing,
    SamplerMode,
    Interpolation,
    Topology,
    Primitive,
    ControlPoints,
    Domain,
    Partitioning,
    OutputPrimitive,
    /// A word.
    Number,
    /// A word: a float.
    Factor,
    /// A word: see [`ReturnType::pack`](super::ReturnType::pack).
    ReturnTypes,
    /// A word.
    SystemName,
    /// A word from model 5.1 on. Before that the size is the operand's second index.
    BufferSize,
    /// A word from model 5.1 on.
    Space,
    /// Two words: the register and its length.
    TempArray,
    /// A word, which is stored before the operand.
    CallSite,
    /// A word.
    FunctionBody,
    /// The table's number, its length, and its bodies.
    FunctionTable,
    /// The interface's number, the length of each table, the array's length and the count of tables
    /// in one word, and the tables.
    Interface,
    /// A [`DataClass`](super::DataClass), and any number of words.
    Data,
}

impl Part {
    /// The least number of words that it takes.
    pub(crate) fn words(self, has_spaces: bool) -> usize {
        match self {
            Part::Number | Part::Factor | Part::ReturnTypes | Part::SystemName => 1,
            Part::CallSite | Part::FunctionBody => 1,
            Part::BufferSize | Part::Space => has_spaces.into(),
            Part::TempArray | Part::FunctionTable => 2,
            Part::Interface => 3,
            _ => 0,
        }
    }
}

/// An opcode's row of the table.
#[derive(Debug)]
pub struct Row {
    kinds: [Kind; Row::MOST_OPERANDS],
    operands: u8,
    /// How many of the first operands are destinations.
    pub destinations: u8,
    pub class: Class,
    pub parts: &'static [Part],
}

impl Row {
    const MOST_OPERANDS: usize = 8;

    const fn new(letters: &str, class: Class, parts: &'static [Part]) -> Row {
        let mut row =
            Row { kinds: [Kind::Any; Row::MOST_OPERANDS], operands: 0, destinations: 0, class, parts };
        let mut letters = letters.as_bytes();
        while let [letter, rest @ ..] = letters {
            letters = rest;
            row.kinds[row.operands as usize] = match letter {
                b'=' => {
                    row.destinations = row.operands;
                    continue;
                }
                b'f' => Kind::Float,
                b'd' => Kind::Double,
                b'i' => Kind::Int,
                b'u' => Kind::Uint,
                b'b' => Kind::Bits,
                b'c' => Kind::Condition,
                b'x' => Kind::Any,
                b'r' => Kind::Register,
                _ => panic!("not the letter of a kind"),
            };
            row.operands += 1;
        }
        row
    }

    /// Whether it computes a value, which may then be saturated or precise.
    #[inline]
    pub(crate) fn has_result(&self) -> bool {
        self.destinations > 0 && self.class != Class::Declaration
    }

    /// An operation's parts: those that come right after its name, and those that end it.
    pub(crate) fn test_and_suffixes(&self) -> (&[Part], &[Part]) {
        self.parts.split_at(usize::from(self.parts == [Part::Test]))
    }

    /// What each operand holds.
    #[inline]
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds[..self.operands.into()]
    }
}

impl Opcode {
    /// Whether it declares an input or an output register.
    pub fn declares_varying(self) -> bool {
        (Opcode::DclInput..=Opcode::DclOutputSiv).contains(&self)
    }

    /// Whether it declares a constant buffer, a sampler, a shader resource or a UAV.
    pub fn declares_binding(self) -> bool {
        self.row().parts.contains(&Part::Space)
    }
}

macro_rules! opcodes {
    ($($variant:ident = $code:literal $name:literal $kinds:literal $class:ident $([$($part:ident),*])?,)*) => {
        keywords! {
            pub enum Opcode "opcode" {
                $($variant = $code $name,)*
            }
        }

        impl Opcode {
            #[inline]
            pub fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant => &const { Row::new($kinds, Class::$class, &[$($(Part::$part),*)?]) },)*
                }
            }
        }
    };
}

opcodes! {
    Add = 0 "add" "f=ff" Float,
    And = 1 "and" "b=bb" Uint,
    Break = 2 "break" "=" StaticFlow,
    BreakC = 3 "breakc" "=c" DynamicFlow [Test],
    Call = 4 "call" "=r" StaticFlow,
    CallC = 5 "callc" "=cr" DynamicFlow [Test],
    Case = 6 "case" "=i" Other,
    Continue = 7 "continue" "=" StaticFlow,
    ContinueC = 8 "continuec" "=c" DynamicFlow [Test],
    Cut = 9 "cut" "=" Cut,
    Default = 10 "default" "=" Other,
    DerivRtx = 11 "deriv_rtx" "f=f" Float,
    DerivRty = 12 "deriv_rty" "f=f" Float,
    Discard = 13 "discard" "=c" Other [Test],
    Div = 14 "div" "f=ff" Float,
    Dp2 = 15 "dp2" "f=ff" Float,
    Dp3 = 16 "dp3" "f=ff" Float,
    Dp4 = 17 "dp4" "f=ff" Float,
    Else = 18 "else" "=" StaticFlow,
    Emit = 19 "emit" "=" Emit,
    EmitThenCut = 20 "emit_then_cut" "=" Emit,
    EndIf = 21 "endif" "=" Other,
    EndLoop = 22 "endloop" "=" Other,
    EndSwitch = 23 "endswitch" "=" Other,
    Eq = 24 "eq" "c=ff" Float,
    Exp = 25 "exp" "f=f" Float,
    Frc = 26 "frc" "f=f" Rounding,
    FToI = 27 "ftoi" "i=f" Conversion,
    FToU = 28 "ftou" "u=f" Conversion,
    Ge = 29 "ge" "c=ff" Float,
    IAdd = 30 "iadd" "i=ii" Int,
    If = 31 "if" "=c" DynamicFlow [Test],
    IEq = 32 "ieq" "c=ii" Int,
    IGe = 33 "ige" "c=ii" Int,
    ILt = 34 "ilt" "c=ii" Int,
    IMad = 35 "imad" "i=iii" Int,
    IMax = 36 "imax" "i=ii" Int,
    IMin = 37 "imin" "i=ii" Int,
    IMul = 38 "imul" "ii=ii" Int,
    INe = 39 "ine" "c=ii" Int,
    INeg = 40 "ineg" "i=i" Int,
    IShl = 41 "ishl" "i=ii" Int,
    IShr = 42 "ishr" "i=ii" Int,
    IToF = 43 "itof" "f=i" Conversion,
    Label = 44 "label" "=r" Section,
    Ld = 45 "ld" "x=ir" Load,
    LdMs = 46 "ldms" "x=iri" Load,
    Log = 47 "log" "f=f" Float,
    Loop = 48 "loop" "=" DynamicFlow,
    Lt = 49 "lt" "c=ff" Float,
    Mad = 50 "mad" "f=fff" Float,
    Min = 51 "min" "f=ff" Float,
    Max = 52 "max" "f=ff" Float,
    CustomData = 53 "customdata" "=" Declaration [Data],
    Mov = 54 "mov" "x=x" Move,
    MovC = 55 "movc" "x=cxx" Select,
    Mul = 56 "mul" "f=ff" Float,
    Ne = 57 "ne" "c=ff" Float,
    Nop = 58 "nop" "=" Other,
    Not = 59 "not" "b=b" Uint,
    Or = 60 "or" "b=bb" Uint,
    ResInfo = 61 "resinfo" "x=ur" Other [SizeType],
    Ret = 62 "ret" "=" StaticFlow,
    RetC = 63 "retc" "=c" DynamicFlow [Test],
    RoundNe = 64 "round_ne" "f=f" Rounding,
    RoundNi = 65 "round_ni" "f=f" Rounding,
    RoundPi = 66 "round_pi" "f=f" Rounding,
    RoundZ = 67 "round_z" "f=f" Rounding,
    Rsq = 68 "rsq" "f=f" Float,
    Sample = 69 "sample" "x=frr" Sample,
    SampleC = 70 "sample_c" "f=frrf" Compare,
    SampleCLz = 71 "sample_c_lz" "f=frrf" Compare,
    SampleL = 72 "sample_l" "x=frrf" Load,
    SampleD = 73 "sample_d" "x=frrff" Gradient,
    SampleB = 74 "sample_b" "x=frrf" Bias,
    Sqrt = 75 "sqrt" "f=f" Float,
    Switch = 76 "switch" "=i" DynamicFlow,
    SinCos = 77 "sincos" "ff=f" Float,
    UDiv = 78 "udiv" "uu=uu" Uint,
    ULt = 79 "ult" "c=uu" Uint,
    UGe = 80 "uge" "c=uu" Uint,
    UMul = 81 "umul" "uu=uu" Uint,
    UMad = 82 "umad" "u=uuu" Uint,
    UMax = 83 "umax" "u=uu" Uint,
    UMin = 84 "umin" "u=uu" Uint,
    UShr = 85 "ushr" "u=uu" Uint,
    UToF = 86 "utof" "f=u" Conversion,
    Xor = 87 "xor" "b=bb" Uint,
    DclResource = 88 "dcl_resource" "r=" Declaration [Dimension, Samples, ReturnTypes, Operand, Space],
    DclConstantBuffer = 89 "dcl_constantbuffer" "r=" Declaration [Operand, BufferSize, Comma, Indexing, Space],
    DclSampler = 90 "dcl_sampler" "r=" Declaration [Operand, Comma, SamplerMode, Space],
    DclIndexRange = 91 "dcl_indexrange" "r=" Declaration [Operand, Number],
    DclOutputTopology = 92 "dcl_outputtopology" "=" Declaration [Topology],
    DclInputPrimitive = 93 "dcl_inputprimitive" "=" Declaration [Primitive],
    DclMaxOutputVertices = 94 "dcl_maxout" "=" Declaration [Number],
    DclInput = 95 "dcl_input" "r=" Declaration [Operand],
    DclInputSgv = 96 "dcl_input_sgv" "r=" Declaration [Operand, Comma, SystemName],
    DclInputSiv = 97 "dcl_input_siv" "r=" Declaration [Operand, Comma, SystemName],
    DclInputPs = 98 "dcl_input_ps" "r=" Declaration [Interpolation, Operand],
    DclInputPsSgv = 99 "dcl_input_ps_sgv" "r=" Declaration [Interpolation, Operand, Comma, SystemName],
    DclInputPsSiv = 100 "dcl_input_ps_siv" "r=" Declaration [Interpolation, Operand, Comma, SystemName],
    DclOutput = 101 "dcl_output" "r=" Declaration [Operand],
    DclOutputSgv = 102 "dcl_output_sgv" "r=" Declaration [Operand, Comma, SystemName],
    DclOutputSiv = 103 "dcl_output_siv" "r=" Declaration [Operand, Comma, SystemName],
    DclTemps = 104 "dcl_temps" "=" Declaration [Number],
    DclIndexableTemp = 105 "dcl_indexableTemp" "=" Declaration [TempArray, Comma, Number],
    DclGlobalFlags = 106 "dcl_globalFlags" "=" Declaration [GlobalFlags],
    Lod = 108 "lod" "f=frr" LodQuery,
    Gather4 = 109 "gather4" "x=frr" Gather,
    SamplePos = 110 "samplepos" "f=ru" Other,
    SampleInfo = 111 "sampleinfo" "x=r" Other [CountType],
    HsDecls = 113 "hs_decls" "=" Section,
    HsControlPointPhase = 114 "hs_control_point_phase" "=" Section,
    HsForkPhase = 115 "hs_fork_phase" "=" Section,
    HsJoinPhase = 116 "hs_join_phase" "=" Section,
    EmitStream = 117 "emit_stream" "=r" Emit,
    CutStream = 118 "cut_stream" "=r" Cut,
    EmitThenCutStream = 119 "emit_then_cut_stream" "=r" Emit,
    InterfaceCall = 120 "fcall" "=r" DynamicFlow [Operand, CallSite],
    BufInfo = 121 "bufinfo" "u=r" Other,
    DerivRtxCoarse = 122 "deriv_rtx_coarse" "f=f" Float,
    DerivRtxFine = 123 "deriv_rtx_fine" "f=f" Float,
    DerivRtyCoarse = 124 "deriv_rty_coarse" "f=f" Float,
    DerivRtyFine = 125 "deriv_rty_fine" "f=f" Float,
    Gather4C = 126 "gather4_c" "f=frrf" Other,
    Gather4Po = 127 "gather4_po" "x=firr" Gather,
    Gather4PoC = 128 "gather4_po_c" "f=firrf" Other,
    Rcp = 129 "rcp" "f=f" Arithmetic,
    F32ToF16 = 130 "f32tof16" "u=f" Other,
    F16ToF32 = 131 "f16tof32" "f=u" Other,
    UAddC = 132 "uaddc" "uu=uu" Arithmetic,
    USubB = 133 "usubb" "uu=uu" Arithmetic,
    CountBits = 134 "countbits" "u=u" Arithmetic,
    FirstBitHi = 135 "firstbit_hi" "u=u" Arithmetic,
    FirstBitLo = 136 "firstbit_lo" "u=u" Arithmetic,
    FirstBitShi = 137 "firstbit_shi" "u=i" Arithmetic,
    UBfe = 138 "ubfe" "u=uuu" Arithmetic,
    IBfe = 139 "ibfe" "i=iii" Arithmetic,
    Bfi = 140 "bfi" "u=uuuu" Arithmetic,
    BfRev = 141 "bfrev" "u=u" Arithmetic,
    SwapC = 142 "swapc" "xx=cxx" Arithmetic,
    DclStream = 143 "dcl_stream" "r=" Declaration [Operand],
    DclFunctionBody = 144 "dcl_function_body" "=" Declaration [FunctionBody],
    DclFunctionTable = 145 "dcl_function_table" "=" Declaration [FunctionTable],
    DclInterface = 146 "dcl_interface" "=" Declaration [Interface],
    DclInputControlPoints = 147 "dcl_input_control_point_count" "=" Declaration [ControlPoints],
    DclOutputControlPoints = 148 "dcl_output_control_point_count" "=" Declaration [ControlPoints],
    DclDomain = 149 "dcl_tessellator_domain" "=" Declaration [Domain],
    DclPartitioning = 150 "dcl_tessellator_partitioning" "=" Declaration [Partitioning],
    DclOutputPrimitive = 151 "dcl_tessellator_output_primitive" "=" Declaration [OutputPrimitive],
    DclMaxTessFactor = 152 "dcl_hs_max_tessfactor" "=" Declaration [Factor],
    DclForkInstances = 153 "dcl_hs_fork_phase_instance_count" "=" Declaration [Number],
    DclJoinInstances = 154 "dcl_hs_join_phase_instance_count" "=" Declaration [Number],
    DclThreadGroup = 155 "dcl_thread_group" "=" Declaration [Number, Comma, Number, Comma, Number],
    DclUavTyped = 156 "dcl_uav_typed" "r=" Declaration [Dimension, UavFlags, ReturnTypes, Operand, Space],
    DclUavRaw = 157 "dcl_uav_raw" "r=" Declaration [UavFlags, Operand, Space],
    DclUavStructured = 158 "dcl_uav_structured" "r=" Declaration [UavFlags, Operand, Comma, Number, Space],
    DclGroupSharedRaw = 159 "dcl_tgsm_raw" "r=" Declaration [Operand, Comma, Number],
    DclGroupSharedStructured = 160 "dcl_tgsm_structured" "r=" Declaration [Operand, Comma, Number, Comma, Number],
    DclResourceRaw = 161 "dcl_resource_raw" "r=" Declaration [Operand, Space],
    DclResourceStructured = 162 "dcl_resource_structured" "r=" Declaration [Operand, Comma, Number, Space],
    LdUavTyped = 163 "ld_uav_typed" "x=ir" Load,
    StoreUavTyped = 164 "store_uav_typed" "r=ix" Store,
    LdRaw = 165 "ld_raw" "x=ir" Load,
    StoreRaw = 166 "store_raw" "r=ix" Store,
    LdStructured = 167 "ld_structured" "x=iir" Load,
    StoreStructured = 168 "store_structured" "r=iix" Store,
    AtomicAnd = 169 "atomic_and" "r=iu" Atomic,
    AtomicOr = 170 "atomic_or" "r=iu" Atomic,
    AtomicXor = 171 "atomic_xor" "r=iu" Atomic,
    AtomicCmpStore = 172 "atomic_cmp_store" "r=iuu" Atomic,
    AtomicIAdd = 173 "atomic_iadd" "r=ii" Atomic,
    AtomicIMax = 174 "atomic_imax" "r=ii" Atomic,
    AtomicIMin = 175 "atomic_imin" "r=ii" Atomic,
    AtomicUMax = 176 "atomic_umax" "r=iu" Atomic,
    AtomicUMin = 177 "atomic_umin" "r=iu" Atomic,
    ImmAtomicAlloc = 178 "imm_atomic_alloc" "u=r" Atomic,
    ImmAtomicConsume = 179 "imm_atomic_consume" "u=r" Atomic,
    ImmAtomicIAdd = 180 "imm_atomic_iadd" "ir=ii" Atomic,
    ImmAtomicAnd = 181 "imm_atomic_and" "ur=iu" Atomic,
    ImmAtomicOr = 182 "imm_atomic_or" "ur=iu" Atomic,
    ImmAtomicXor = 183 "imm_atomic_xor" "ur=iu" Atomic,
    ImmAtomicExch = 184 "imm_atomic_exch" "ur=iu" Atomic,
    ImmAtomicCmpExch = 185 "imm_atomic_cmp_exch" "ur=iuu" Atomic,
    ImmAtomicIMax = 186 "imm_atomic_imax" "ir=ii" Atomic,
    ImmAtomicIMin = 187 "imm_atomic_imin" "ir=ii" Atomic,
    ImmAtomicUMax = 188 "imm_atomic_umax" "ur=iu" Atomic,
    ImmAtomicUMin = 189 "imm_atomic_umin" "ur=iu" Atomic,
    Sync = 190 "sync" "=" Barrier [SyncFlags],
    DAdd = 191 "dadd" "d=dd" Arithmetic,
    DMax = 192 "dmax" "d=dd" Arithmetic,
    DMin = 193 "dmin" "d=dd" Arithmetic,
    DMul = 194 "dmul" "d=dd" Arithmetic,
    DEq = 195 "deq" "c=dd" Arithmetic,
    DGe = 196 "dge" "c=dd" Arithmetic,
    DLt = 197 "dlt" "c=dd" Arithmetic,
    DNe = 198 "dne" "c=dd" Arithmetic,
    DMov = 199 "dmov" "d=d" Arithmetic,
    DMovC = 200 "dmovc" "d=cdd" Arithmetic,
    DToF = 201 "dtof" "f=d" Conversion,
    FToD = 202 "ftod" "d=f" Conversion,
    EvalSnapped = 203 "eval_snapped" "f=fi" Arithmetic,
    EvalSampleIndex = 204 "eval_sample_index" "f=fi" Arithmetic,
    EvalCentroid = 205 "eval_centroid" "f=f" Arithmetic,
    DclGsInstances = 206 "dcl_gsinstances" "=" Declaration [Number],
    Abort = 207 "abort" "=" Other,
    DebugBreak = 208 "debug_break" "=" Other,
    DDiv = 210 "ddiv" "d=dd" Arithmetic,
    DFma = 211 "dfma" "d=ddd" Float,
    DRcp = 212 "drcp" "d=d" Arithmetic,
    Msad = 213 "msad" "u=uuu" Uint,
    DToI = 214 "dtoi" "i=d" Conversion,
    DToU = 215 "dtou" "u=d" Conversion,
    IToD = 216 "itod" "d=i" Conversion,
    UToD = 217 "utod" "d=u" Conversion,
    Gather4Feedback = 219 "gather4_s" "xu=frr" Gather,
    Gather4CFeedback = 220 "gather4_c_s" "fu=frrf" Other,
    Gather4PoFeedback = 221 "gather4_po_s" "xu=firr" Gather,
    Gather4PoCFeedback = 222 "gather4_po_c_s" "fu=firrf" Other,
    LdFeedback = 223 "ld_s" "xu=ir" Load,
    LdMsFeedback = 224 "ldms_s" "xu=iri" Load,
    LdUavTypedFeedback = 225 "ld_uav_typed_s" "xu=ir" Load,
    LdRawFeedback = 226 "ld_raw_s" "xu=ir" Load,
    LdStructuredFeedback = 227 "ld_structured_s" "xu=iir" Load,
    SampleLFeedback = 228 "sample_l_s" "xu=frrf" Load,
    SampleCLzFeedback = 229 "sample_c_lz_s" "fu=frrf" Compare,
    SampleClampFeedback = 230 "sample_cl_s" "xu=frrf" Sample,
    SampleBClampFeedback = 231 "sample_b_cl_s" "xu=frrff" Bias,
    SampleDClampFeedback = 232 "sample_d_cl_s" "xu=frrfff" Gradient,
    SampleCClampFeedback = 233 "sample_c_cl_s" "fu=frrff" Compare,
    CheckAccessMapped = 234 "check_access_fully_mapped" "c=u" Other,
}
