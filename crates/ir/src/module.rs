//! A whole shader: its code, its variables and its interface.

use prismc_base::{Arena, Position, Profile};

use crate::{
    Builtin, Constants, Data, DataId, DataTable, Function, Resource, Settings, Type, Value, Varying,
};

prismc_base::id! { pub struct FunctionId }
prismc_base::id! { pub struct VariableId }

#[derive(Clone, Debug)]
pub struct Module {
    pub profile: Profile,
    pub settings: Settings,
    pub data: DataTable,
    pub constants: Constants,
    /// Never removed, so unused ones still count for the interface. Inputs and outputs stand in the
    /// order of their signatures, and resources in the order of their declarations.
    pub variables: Arena<VariableId, Variable>,
    /// After the passes, only the entry points are left, and nothing calls.
    pub functions: Arena<FunctionId, Function>,
    /// Takes and returns nothing. Its name is the entry point's. In a hull shader, it runs once for
    /// each output control point.
    pub entry: FunctionId,
    /// A hull shader's second entry point, which runs once, after all control points. A hull shader
    /// from SPIR-V has none. Private variables don't carry over to it.
    pub patch_constants: Option<FunctionId>,
    /// What [`builtin_input`](Self::builtin_input) has given, so that it searches once for each.
    builtin_inputs: Vec<VariableId>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// Of one resource, where there is an array of them.
    pub data: DataId,
    pub storage: Storage,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// Used by one function, and only as the root of its `Declare`s, `Load`s and `Store`s. After
    /// the passes, those that remain are arrays of scalars or vectors, with one index.
    Local,
    /// Like a local, but it keeps its contents between calls, and all functions may use it. The
    /// passes turn it into locals.
    Private,
    /// Shared by a thread group.
    Shared,
    /// Shared by an amplification shader's group, and then read by its mesh shaders.
    Payload,
    /// Read only, with one constant for each leaf, in order.
    Table(Vec<Value>),
    /// A scalar that the application may set when it makes the pipeline.
    Specialization {
        id: u32,
        default: Value,
    },
    Input(Box<Varying>),
    Output(Box<Varying>),
    Resource(Box<Resource>),
    /// The state of one ray query, passed around by its handle.
    RayQuery,
}

impl Variable {
    pub fn resource(&self) -> Option<&Resource> {
        if let Storage::Resource(resource) = &self.storage { Some(resource) } else { None }
    }

    pub fn varying(&self) -> Option<&Varying> {
        if let Storage::Input(varying) | Storage::Output(varying) = &self.storage {
            Some(varying)
        } else {
            None
        }
    }

    /// Whether every read of it gives the same value.
    pub fn is_read_only(&self) -> bool {
        match &self.storage {
            Storage::Table(_) | Storage::Specialization { .. } | Storage::Input(_) => true,
            Storage::Resource(resource) => !resource.writable,
            _ => false,
        }
    }
}

impl Module {
    /// A module whose entry point is an empty function, to be replaced.
    pub fn new(profile: Profile) -> Module {
        let mut functions = Arena::default();
        let entry = functions.push(Function::default());
        Module {
            profile,
            settings: Settings::default(),
            data: DataTable::default(),
            constants: Constants::default(),
            variables: Arena::default(),
            functions,
            entry,
            patch_constants: None,
            builtin_inputs: Vec::new(),
        }
    }

    pub fn entry_points(&self) -> impl Iterator<Item = FunctionId> + use<> {
        std::iter::once(self.entry).chain(self.patch_constants)
    }

    pub fn add_variable(&mut self, name: impl Into<String>, data: DataId, storage: Storage) -> VariableId {
        self.variables.push(Variable { name: name.into(), data, storage, position: Position::default() })
    }

    /// A local without a name that holds one value.
    pub fn add_local(&mut self, ty: Type) -> VariableId {
        let data = self.data.leaf(ty);
        self.add_variable("", data, Storage::Local)
    }

    /// The input for a built-in that the code needs whether or not the source declares it. If it is
    /// new, it stands in no signature.
    pub fn builtin_input(&mut self, builtin: Builtin, ty: Type) -> VariableId {
        let matches = |&id: &VariableId| {
            let variable = &self.variables[id];
            matches!(&variable.storage, Storage::Input(varying) if varying.builtin == Some(builtin))
                && matches!(self.data[variable.data], Data::Leaf { ty: found, .. } if found == ty)
        };
        if let Some(id) = self.builtin_inputs.iter().copied().find(matches) {
            return id;
        }
        let id = self.variables.ids().find(matches).unwrap_or_else(|| {
            let varying = Varying { builtin: Some(builtin), ..Varying::default() };
            let data = self.data.leaf(ty);
            self.add_variable(builtin.name(), data, Storage::Input(Box::new(varying)))
        });
        self.builtin_inputs.push(id);
        id
    }

    /// Which variables the entry points name.
    pub fn used_variables(&self) -> Arena<VariableId, bool> {
        let mut used = Arena::filled(false, self.variables.len());
        for variable in self.entry_points().flat_map(|entry| self.functions[entry].variables()) {
            used[variable] = true;
        }
        self.data.length_constants().for_each(|variable| used[variable] = true);
        used
    }
}
