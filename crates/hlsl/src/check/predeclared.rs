//! The constants and structs that model 6 has without a declaration. Each is made when it is first named.

use prismc_base::{Span, Symbol};

use super::Checker;
use super::scopes::{Declared, Entity, ScopeId};
use crate::syntax::Name;
use crate::tree::{Constant, Field, Modifiers, Scalar, Shape, TypeId};

#[rustfmt::skip]
const CONSTANTS: [(&str, u32); 26] = [
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 0x1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 254),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 255),
    ("UAV_MEMORY", 1),
    ("GROUP_SHARED_MEMORY", 2),
    ("NODE_INPUT_MEMORY", 4),
    ("NODE_OUTPUT_MEMORY", 8),
    ("ALL_MEMORY", 15),
    ("GROUP_SYNC", 1),
    ("GROUP_SCOPE", 2),
    ("DEVICE_SCOPE", 4),
];

const FLAG_TYPES: [&str; 5] =
    ["RAY_FLAG", "COMMITTED_STATUS", "CANDIDATE_TYPE", "MEMORY_TYPE_FLAG", "BARRIER_SEMANTIC_FLAG"];

const FLOAT3: TypeId = TypeId::new(Scalar::Float, Shape::Vector(3));

const STRUCTS: [(&str, &[(&str, TypeId)]); 2] = [
    (
        "RayDesc",
        &[("Origin", FLOAT3), ("TMin", TypeId::FLOAT), ("Direction", FLOAT3), ("TMax", TypeId::FLOAT)],
    ),
    (
        "BuiltInTriangleIntersectionAttributes",
        &[("barycentrics", TypeId::new(Scalar::Float, Shape::Vector(2)))],
    ),
];

/// The constants of the namespace `vk`, in the order of their values.
const VULKAN_SCOPES: [&str; 6] = [
    "CrossDeviceScope",
    "DeviceScope",
    "WorkgroupScope",
    "SubgroupScope",
    "InvocationScope",
    "QueueFamilyScope",
];

/// The types of features that prismc doesn't have.
const UNSUPPORTED: [(&str, &[&str]); 3] = [
    ("sampler feedback is", &["FeedbackTexture2D", "FeedbackTexture2DArray"]),
    (
        "work graphs are",
        &[
            "DispatchNodeInputRecord",
            "RWDispatchNodeInputRecord",
            "GroupNodeInputRecords",
            "RWGroupNodeInputRecords",
            "ThreadNodeInputRecord",
            "RWThreadNodeInputRecord",
            "EmptyNodeInput",
            "NodeOutput",
            "NodeOutputArray",
            "EmptyNodeOutput",
            "EmptyNodeOutputArray",
            "GroupNodeOutputRecords",
            "ThreadNodeOutputRecords",
        ],
    ),
    ("inline SPIR-V and typed pointers are", &["SpirvType", "SpirvOpaqueType", "BufferPointer"]),
];

/// Why there is no type `name`, if DXC has one.
pub(crate) fn unsupported_type(name: &str) -> Option<String> {
    let (feature, _) = UNSUPPORTED.iter().find(|row| row.1.contains(&name))?;
    Some(format!("`{name}`: {feature} not supported"))
}

/// The names that the parser has to know as types.
pub(crate) fn is_predeclared_type(name: &str) -> bool {
    FLAG_TYPES.contains(&name) || STRUCTS.iter().any(|row| row.0 == name)
}

impl Checker<'_> {
    pub(super) fn predeclared(&mut self, name: Symbol) -> Option<Entity> {
        let text = self.text(name);
        if self.dialect.is_fxc() {
            return None;
        }
        if let Some(&(_, value)) = CONSTANTS.iter().find(|row| row.0 == text) {
            return Some(Entity::Constant(TypeId::UINT, Constant::Integer(value.into())));
        }
        if FLAG_TYPES.contains(&text) {
            return Some(Entity::Type(TypeId::UINT.into()));
        }
        let &(_, fields) = STRUCTS.iter().find(|row| row.0 == text)?;
        let id = self.new_record(Some(name), ScopeId::GLOBAL, false);
        for &(name, ty) in fields {
            let (name, modifiers) = (self.interner.intern(name), Modifiers::empty());
            self.add_field(
                id,
                Field { name, ty, modifiers, semantic: None, vulkan: Default::default(), span: Span::NONE },
            );
        }
        let entity = Entity::Type(self.close_record(id).into());
        self.scopes.insert(ScopeId::GLOBAL, name, Declared { entity, span: Span::NONE });
        Some(entity)
    }

    pub(super) fn vulkan_namespace(&mut self, name: Name) -> ScopeId {
        let scope = self.scopes.add_scope(ScopeId::GLOBAL, Some(name.text), None);
        self.scopes.insert(
            ScopeId::GLOBAL,
            name.text,
            Declared { entity: Entity::Namespace(scope), span: name.span },
        );
        for (value, constant) in (0..).zip(VULKAN_SCOPES) {
            let entity = Entity::Constant(TypeId::UINT, Constant::Integer(value));
            self.scopes.insert(scope, self.interner.intern(constant), Declared { entity, span: Span::NONE });
        }
        scope
    }
}
