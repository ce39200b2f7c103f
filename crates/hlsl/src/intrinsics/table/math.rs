//! Functions of numbers alone.

use prismc_ir::Op::{self, *};
use prismc_ir::{Builder, Value, Values};

use crate::intrinsics::arithmetic::{bits, geometry, matrix, number, packed, real};
use crate::intrinsics::row::Class::*;
use crate::intrinsics::row::{Row, function, generic};
use crate::intrinsics::{Action, Arithmetic, Operands, Pipeline};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    generic(Real, "T<*> acos(T<*> x)", op(Acos)),
    generic(Real, "T<*> asin(T<*> x)", op(Asin)),
    generic(Real, "T<*> atan(T<*> x)", op(Atan)),
    generic(Real, "T<*> ceil(T<*> x)", op(Ceil)),
    generic(Real, "T<*> cos(T<*> x)", op(Cos)),
    generic(Real, "T<*> cosh(T<*> x)", op(Cosh)),
    generic(Real, "T<*> exp(T<*> x)", op(Exp)),
    generic(Real, "T<*> exp2(T<*> x)", op(Exp2)),
    generic(Real, "T<*> floor(T<*> x)", op(Floor)),
    generic(Real, "T<*> frac(T<*> x)", op(Fract)),
    generic(Real, "T<*> log(T<*> x)", op(Log)),
    generic(Real, "T<*> log2(T<*> x)", op(Log2)),
    generic(Real, "T<*> round(T<*> x)", op(Round)),
    generic(Real, "T<*> rsqrt(T<*> x)", op(Rsqrt)),
    generic(Real, "T<*> sin(T<*> x)", op(Sin)),
    generic(Real, "T<*> sinh(T<*> x)", op(Sinh)),
    generic(Real, "T<*> sqrt(T<*> x)", op(Sqrt)),
    generic(Real, "T<*> tan(T<*> x)", op(Tan)),
    generic(Real, "T<*> tanh(T<*> x)", op(Tanh)),
    generic(Real, "T<*> trunc(T<*> x)", op(Trunc)),
    generic(Real, "T<*> degrees(T<*> x)", rows(real::degrees)),
    generic(Real, "T<*> radians(T<*> x)", rows(real::radians)),
    generic(Real, "T<*> log10(T<*> x)", rows(real::log10)),
    generic(Floating, "T<*> rcp(T<*> x)", op(Rcp)),
    generic(Floating, "T<*> saturate(T<*> x)", op(Saturate)),
    generic(Real, "T<*> atan2(T<*> y, T<*> x)", op(Atan2)),
    generic(Real, "T<*> fmod(T<*> x, T<*> y)", op(FRem)),
    generic(Real, "T<*> pow(T<*> x, T<*> y)", op(Pow)),
    generic(Real, "T<*> step(T<*> edge, T<*> x)", op(Step)),
    generic(Real, "T<*> ldexp(T<*> x, T<*> exponent)", rows(real::ldexp)),
    generic(Real, "T<*> lerp(T<*> x, T<*> y, T<*> s)", op(Lerp)),
    generic(Real, "T<*> smoothstep(T<*> low, T<*> high, T<*> x)", op(SmoothStep)),
    generic(Double, "T<*> fma(T<*> a, T<*> b, T<*> c)", op(Fma)).since(5, 0),
    generic(Real, "T<*> modf(T<*> x, out T<*> whole)", split(real::modf)),
    generic(Real, "T<*> frexp(T<*> x, out T<*> exponent)", split(real::frexp)).only_fxc(),
    function("float<*> frexp(float<*> x, out float<*> exponent)", split(real::frexp)).only_dxc(),
    generic(Real, "void sincos(T<*> x, out T<*> sine, out T<*> cosine)", split(real::sincos)),
    generic(Real, "bool<*> isnan(T<*> x)", op(IsNan)),
    generic(Real, "bool<*> isinf(T<*> x)", op(IsInf)),
    generic(Real, "bool<*> isfinite(T<*> x)", rows(real::isfinite)),
    generic(Real, "bool<*> isnormal(T<*> x)", rows(real::isnormal)).since(6, 0),
    function("int4 D3DCOLORtoUBYTE4(float4 color)", rows(real::color_to_bytes)),
    generic(Real, "T noise(T<N> x)", Action::Unsupported("only texture shaders have it")).only_fxc(),

    generic(Number, "T<*> abs(T<*> x)", rows(number::abs)),
    generic(Number, "int<*> sign(T<*> x)", rows(number::sign)),
    generic(Number, "T<*> min(T<*> x, T<*> y)", typed(FMin, SMin, UMin)),
    generic(Number, "T<*> max(T<*> x, T<*> y)", typed(FMax, SMax, UMax)),
    generic(Number, "T<*> clamp(T<*> x, T<*> low, T<*> high)", rows(number::clamp)),
    generic(Number, "T<*> mad(T<*> a, T<*> b, T<*> c)", rows(number::mad)),
    function("bool all(bool<*> x)", whole(number::all)),
    function("bool any(bool<*> x)", whole(number::any)),
    function("bool<*> and(bool<*> x, bool<*> y)", op(And)).only_dxc(),
    function("bool<*> or(bool<*> x, bool<*> y)", op(Or)).only_dxc(),
    generic(Every, "T<*> select(bool<*> condition, T<*> x, T<*> y)", op(Select)).only_dxc(),
    function("Any select(bool condition, Any x, Any y)", Action::Pipeline(Pipeline::Select)).only_dxc(),

    generic(Number, "T dot(T<N> x, T<N> y)", rows(geometry::dot)),
    generic(Real, "T length(T<N> x)", op(Length)),
    generic(Real, "T distance(T<N> x, T<N> y)", rows(geometry::distance)),
    generic(Real, "T<N> normalize(T<N> x)", op(Normalize)),
    generic(Real, "T3 cross(T3 x, T3 y)", op(Cross)),
    generic(Real, "T<N> reflect(T<N> incident, T<N> normal)", op(Reflect)),
    generic(Real, "T<N> refract(T<N> incident, T<N> normal, T<C> ratio)", rows(geometry::refract)).only_fxc(),
    generic(RealButHalf, "T<N> refract(T<N> incident, T<N> normal, T ratio)", rows(geometry::refract)).only_dxc(),
    generic(Real, "T<N> faceforward(T<N> normal, T<N> incident, T<N> reference)", rows(geometry::faceforward)),
    generic(Real, "T4 lit(T n_dot_l, T n_dot_h, T power)", rows(geometry::lit)),
    generic(Number, "T4 dst(T4 x, T4 y)", rows(geometry::dst)),

    generic(Number, "T<*> mul(T a, T<*> b)", whole(matrix::scale)),
    generic(Number, "T<*> mul(T<*> a, T b)", whole(matrix::scale)),
    generic(Number, "T mul(T<N> a, T<N> b)", rows(geometry::dot)),
    generic(Number, "T<C> mul(T<R> a, T<R,C> b)", whole(matrix::product)),
    generic(Number, "T<R> mul(T<R,C> a, T<C> b)", whole(matrix::times_column)),
    generic(Number, "T<R,C> mul(T<R,N> a, T<N,C> b)", whole(matrix::product)),
    generic(Every, "T<C,R> transpose(T<R,C> x)", whole(matrix::transpose)),
    generic(Real, "T determinant(T<N,N> x)", whole(matrix::determinant)),

    generic(Bits32, "float<*> asfloat(T<*> x)", rows(bits::cast)).since(4, 0),
    generic(Bits32, "int<*> asint(T<*> x)", rows(bits::cast)).since(4, 0),
    generic(Bits32, "uint<*> asuint(T<*> x)", rows(bits::cast)).since(4, 0),
    generic(Bits16, "float16_t<*> asfloat16(T<*> x)", rows(bits::cast)).since(6, 2),
    generic(Bits16, "int16_t<*> asint16(T<*> x)", rows(bits::cast)).since(6, 2),
    generic(Bits16, "uint16_t<*> asuint16(T<*> x)", rows(bits::cast)).since(6, 2),
    function("void asuint(double<*> x, out uint<*> low, out uint<*> high)", split(bits::split_double)).since(5, 0),
    function("double<*> asdouble(uint<*> low, uint<*> high)", rows(bits::join_double)).since(5, 0),
    function("float<*> f16tof32(uint<*> x)", rows(bits::unpack_half)).since(4, 0),
    function("uint<*> f32tof16(float<*> x)", rows(bits::pack_half)).since(4, 0),
    generic(Integer, "uint<*> countbits(T<*> x)", rows(bits::count)).since(4, 0),
    generic(Integer, "uint<*> firstbithigh(T<*> x)", rows(bits::find_high)).since(4, 0),
    generic(Integer, "uint<*> firstbitlow(T<*> x)", rows(bits::find_low)).since(4, 0),
    function("uint<*> reversebits(uint<*> x)", rows(bits::reverse)).since(4, 0).only_fxc(),
    generic(Integer, "T<*> reversebits(T<*> x)", rows(bits::reverse)).since(4, 0).only_dxc(),

    function("uint4 msad4(uint reference, uint2 source, uint4 sum)", rows(packed::msad4)).since(4, 0),
    function("uint4 AddUint64(uint4 a, uint4 b)", rows(packed::add_uint64)).since(6, 0),
    function("uint2 AddUint64(uint2 a, uint2 b)", rows(packed::add_uint64)).since(6, 0),
    function("float dot2add(float16_t2 a, float16_t2 b, float sum)", rows(packed::dot2add)).since(6, 4),
    function("int dot4add_i8packed(uint a, uint b, int sum)", rows(packed::dot4add::<true>)).since(6, 4),
    function("uint dot4add_u8packed(uint a, uint b, uint sum)", rows(packed::dot4add::<false>)).since(6, 4),
    function("int16_t4 unpack_s8s16(uint bytes)", rows(packed::unpack::<true>)).since(6, 6),
    function("int4 unpack_s8s32(uint bytes)", rows(packed::unpack::<true>)).since(6, 6),
    function("uint pack_s8(int4 x)", rows(packed::pack)).since(6, 6),
    function("uint pack_clamp_s8(int4 x)", rows(packed::pack_clamped::<true>)).since(6, 6),
    function("uint16_t4 unpack_u8u16(uint bytes)", rows(packed::unpack::<false>)).since(6, 6),
    function("uint4 unpack_u8u32(uint bytes)", rows(packed::unpack::<false>)).since(6, 6),
    function("uint pack_u8(uint4 x)", rows(packed::pack)).since(6, 6),
    function("uint pack_clamp_u8(int4 x)", rows(packed::pack_clamped::<false>)).since(6, 6),
];

pub(super) const fn op(op: Op) -> Action {
    Action::Arithmetic(Arithmetic::Op(op))
}

const fn typed(float: Op, signed: Op, unsigned: Op) -> Action {
    Action::Arithmetic(Arithmetic::Typed(float, signed, unsigned))
}

pub(super) const fn rows(build: fn(&mut Builder, Operands<Value>) -> Value) -> Action {
    Action::Arithmetic(Arithmetic::Rows(build))
}

const fn split(build: fn(&mut Builder, Value) -> [Value; 2]) -> Action {
    Action::Arithmetic(Arithmetic::Split(build))
}

const fn whole(build: fn(&mut Builder, Operands<Values>) -> Values) -> Action {
    Action::Arithmetic(Arithmetic::Whole(build))
}
