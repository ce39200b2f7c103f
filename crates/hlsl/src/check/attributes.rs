//! Attributes of statements, `[[vk::…]]`, and the arguments of any attribute.

use prismc_base::{Diagnostic, Symbol};
use prismc_ir::Promise;

use super::expressions::Operand;
use super::{Checked, Checker};
use crate::list::List;
use crate::spelling::suggest;
use crate::syntax::{self, Attribute, ExpressionKind};
use crate::tree::{self, BranchHint, Constant, LoopHint, Storage, Variable, VulkanAttributes, VulkanId};

/// All that `[[vk::…]]` says of a declaration.
#[derive(Default)]
pub(super) struct Vulkan {
    pub(super) attributes: Option<VulkanId>,
    pub(super) constant_id: Option<u32>,
    pub(super) is_push_constant: bool,
}

const LOOP_ATTRIBUTES: [&str; 4] = ["unroll", "loop", "fastopt", "allow_uav_condition"];
const IF_ATTRIBUTES: [&str; 2] = ["flatten", "branch"];
const SWITCH_ATTRIBUTES: [&str; 4] = ["flatten", "branch", "forcecase", "call"];

impl<'a> Checker<'a> {
    #[inline]
    pub(super) fn vulkan_attributes(&mut self, list: List<Attribute>) -> Checked<Vulkan> {
        if list.is_empty() { Ok(Vulkan::default()) } else { self.read_vulkan_attributes(list) }
    }

    fn read_vulkan_attributes(&mut self, list: List<Attribute>) -> Checked<Vulkan> {
        let (mut vulkan, mut found) = (Vulkan::default(), VulkanAttributes::default());
        for attribute in &self.syntax[list] {
            if attribute.namespace.is_none_or(|namespace| self.text(namespace) != "vk") {
                continue;
            }
            match self.text(attribute.name.text) {
                "binding" if attribute.arguments.len() == 2 => {
                    [found.binding, found.set] = self.numbers(attribute)?.map(Some)
                }
                "binding" => found.binding = Some(self.number(attribute)?),
                "counter_binding" => found.counter_binding = Some(self.number(attribute)?),
                "location" => found.location = Some(self.number(attribute)?),
                "index" => found.index = Some(self.number(attribute)?),
                "offset" => found.offset = Some(self.number(attribute)?),
                "input_attachment_index" => found.input_attachment_index = Some(self.number(attribute)?),
                "builtin" => found.builtin = Some(self.string(attribute)?),
                "image_format" => found.image_format = Some(self.string(attribute)?),
                "combinedImageSampler" => found.combined_image_sampler = true,
                "constant_id" => vulkan.constant_id = Some(self.number(attribute)?),
                "push_constant" => vulkan.is_push_constant = true,
                // These are read with the attributes of the entry point.
                name if name == "post_depth_coverage" || Promise::from_name(name).is_some() => {}
                name => {
                    let message = format!("the attribute `vk::{name}` is not supported");
                    return Err(self.fail(Diagnostic::unsupported(attribute.name.span, message)));
                }
            }
        }
        Ok(Vulkan { attributes: Some(self.program.vulkan.push(found)), ..vulkan })
    }

    pub(super) fn attribute_arguments(
        &mut self,
        attribute: &Attribute,
        count: usize,
    ) -> Checked<&'a [syntax::ExpressionId]> {
        if attribute.arguments.len() == count {
            return Ok(&self.syntax[attribute.arguments]);
        }
        let (name, plural) = (self.text(attribute.name.text), if count == 1 { "" } else { "s" });
        Err(self.error(3554, attribute.name.span, format!("`{name}` takes {count} argument{plural}")))
    }

    pub(super) fn numbers<const COUNT: usize>(&mut self, attribute: &Attribute) -> Checked<[u32; COUNT]> {
        let mut numbers = [0; COUNT];
        for (number, &argument) in numbers.iter_mut().zip(self.attribute_arguments(attribute, COUNT)?) {
            let operand = self.expression(argument)?;
            *number = self.natural(operand, self.evaluate_attribute(operand.id))?;
        }
        Ok(numbers)
    }

    /// A number, or the default and the id of a specialization constant.
    pub(super) fn specializable_number(
        &mut self,
        argument: syntax::ExpressionId,
    ) -> Checked<(u32, Option<u32>)> {
        let operand = self.expression(argument)?;
        if let tree::ExpressionKind::Variable(variable) = self.program[operand.id].kind
            && let Variable { storage: Storage::Specialization(id), value: Some(default), .. } =
                self.program[variable]
        {
            return Ok((self.natural(operand, Some(self.program[default][0]))?, Some(id)));
        }
        Ok((self.natural(operand, self.evaluate_attribute(operand.id))?, None))
    }

    fn natural(&mut self, operand: Operand, value: Option<Constant>) -> Checked<u32> {
        let value = value.filter(|_| self.is_integer_scalar(operand.ty));
        value.and_then(|value| u32::try_from(value.integer()).ok()).ok_or_else(|| {
            self.error(3554, self.span_of(operand), "this must be a constant integer, and not negative")
        })
    }

    pub(super) fn number(&mut self, attribute: &Attribute) -> Checked<u32> {
        self.numbers(attribute).map(|[number]| number)
    }

    pub(super) fn string(&mut self, attribute: &Attribute) -> Checked<Symbol> {
        let argument = &self.syntax[self.attribute_arguments(attribute, 1)?[0]];
        match argument.kind {
            ExpressionKind::String(text) => Ok(text),
            _ => Err(self.error(3554, argument.span, "this must be a string")),
        }
    }

    /// Whether `attribute` is the one that Microsoft's documentation spells `name`. DXC minds no letter case.
    pub(super) fn is_attribute(&self, attribute: &Attribute, name: &str) -> bool {
        let text = self.text(attribute.name.text);
        if self.dialect.refuses_as_fxc() { text == name } else { text.eq_ignore_ascii_case(name) }
    }

    /// For each name that a statement knows, the attribute that has it. Others get a warning.
    pub(super) fn known_attributes<const COUNT: usize>(
        &mut self,
        list: List<Attribute>,
        names: [&'static str; COUNT],
    ) -> Checked<[Option<&'a Attribute>; COUNT]> {
        let mut found = [None; COUNT];
        for attribute in &self.syntax[list] {
            let (text, span) = (self.text(attribute.name.text), attribute.name.span);
            let Some(index) = names.iter().position(|name| self.is_attribute(attribute, name)) else {
                let warning = Diagnostic::warning(span, format!("the attribute `{text}` means nothing here"))
                    .with_code(3554);
                self.fail(suggest(warning, text, names.into_iter()));
                continue;
            };
            let is_repeated = found[index].replace(attribute).is_some();
            self.refuse_if(
                is_repeated && self.dialect.refuses_as_fxc(),
                3524,
                span,
                "this attribute is given twice",
            )?;
        }
        Ok(found)
    }

    pub(super) fn loop_hint(&mut self, list: List<Attribute>) -> Checked<LoopHint> {
        match self.known_attributes(list, LOOP_ATTRIBUTES)? {
            [Some(_), Some(other), ..] | [Some(_), _, Some(other), _] => {
                Err(self.error(3524, other.name.span, "this attribute contradicts `unroll`"))
            }
            [Some(unroll), ..] if unroll.arguments.is_empty() => Ok(LoopHint::Unroll(None)),
            [Some(unroll), ..] => {
                let argument = self.attribute_arguments(unroll, 1)?[0];
                let trips = self.integer_constant(argument, "the count of `unroll`")?;
                Ok(LoopHint::Unroll(u32::try_from(trips).ok().filter(|&trips| trips > 0)))
            }
            [None, None, None, _] => Ok(LoopHint::None),
            _ => Ok(LoopHint::Loop),
        }
    }

    pub(super) fn if_hint(&mut self, list: List<Attribute>) -> Checked<BranchHint> {
        let [flatten, branch] = self.known_attributes(list, IF_ATTRIBUTES)?;
        self.branch_hint(flatten, branch)
    }

    pub(super) fn switch_hint(&mut self, list: List<Attribute>) -> Checked<BranchHint> {
        let [flatten, branch, force_case, call] = self.known_attributes(list, SWITCH_ATTRIBUTES)?;
        self.branch_hint(flatten, branch.or(force_case).or(call))
    }

    fn branch_hint(
        &mut self,
        flatten: Option<&Attribute>,
        branch: Option<&Attribute>,
    ) -> Checked<BranchHint> {
        match (flatten, branch) {
            (Some(_), Some(branch)) => {
                Err(self.error(3524, branch.name.span, "this attribute contradicts `flatten`"))
            }
            (Some(_), None) => Ok(BranchHint::Flatten),
            (None, Some(_)) => Ok(BranchHint::Branch),
            (None, None) => Ok(BranchHint::None),
        }
    }
}
