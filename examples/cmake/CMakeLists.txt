cmake_minimum_required(VERSION 3.21)
project(Shaders LANGUAGES NONE)

include(../../cmake/Prismc.cmake)

add_custom_target(shaders ALL)
prismc_add_shader(shaders SOURCE ../shaders/lit.hlsl PROFILE ps_5_0 ENTRY Pixel DEFINES FOG=1 OUTPUT lit.frag.spv)
prismc_add_shader(shaders SOURCE ../shaders/blur.hlsl PROFILE cs_5_0 OUTPUT compute/blur.spv)
