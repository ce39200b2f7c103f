#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_memory_scope_semantics : require

layout(buffer_reference) buffer Mailbox { volatile uint is_full; uint letter; devicecoherent uint answer; };
layout(push_constant) uniform Dispatch { Mailbox mailbox; };

void main() {
    while (mailbox.is_full == 0) {}
    mailbox.answer = mailbox.letter;
}
