//! The runner itself, on modules that the compiler had no part in.

use prismc_testkit::{Class, Device, Slot, Vulkan, assemble, validate};

const DOUBLE: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "twice" %id %data
OpExecutionMode %main LocalSize 2 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block Block
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 8
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uint3 = OpTypeVector %uint 3
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%to_id = OpTypePointer Input %uint3
%zero = OpConstant %uint 0
%data = OpVariable %to_block StorageBuffer
%id = OpVariable %to_id Input
%main = OpFunction %void None %function
%start = OpLabel
%xyz = OpLoad %uint3 %id
%x = OpCompositeExtract %uint %xyz 0
%place = OpAccessChain %to_word %data %zero %x
%old = OpLoad %uint %place
%new = OpIAdd %uint %old %old
OpStore %place %new
OpReturn
OpFunctionEnd
"#;

#[test]
fn a_buffer_is_found_by_binding_and_by_register() {
    let (mut device, module) = (Vulkan::open().unwrap(), assemble(DOUBLE).unwrap());
    for slot in [Slot::binding(0, 8), Slot::register(Class::UnorderedAccess, 1)] {
        let mut buffers = [(slot, vec![1, 2, 3, 4, 5])];
        device.dispatch(&module, [2, 1, 1], &mut buffers).unwrap();
        assert_eq!(buffers[0].1, [2, 4, 6, 8, 5]);
    }
}

#[test]
fn an_invalid_module_never_reaches_the_driver() {
    let module = assemble(&DOUBLE.replace("OpIAdd", "OpFAdd")).unwrap();
    assert!(validate(&module).unwrap_err().to_string().contains("FAdd"));
    let error = Vulkan::open().unwrap().dispatch(&module, [1, 1, 1], &mut []).unwrap_err();
    assert_eq!(error.to_string(), "the compute shader is invalid");
}
