#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference) buffer Mailbox { volatile uint is_full; uint letter; coherent uint answer; };
layout(push_constant) uniform Dispatch { Mailbox mailbox; };

void main() {
    while (mailbox.is_full == 0) {}
    mailbox.answer = mailbox.letter;
}
