#version 460
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) in vec3 origin;
layout(location = 0) out vec4 colour;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 255, origin, 0.01, vec3(0, 1, 0), 100.0);
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) == 0) rayQueryConfirmIntersectionEXT(query);
        else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) rayQueryGenerateIntersectionEXT(query, 2.0);
        else rayQueryTerminateEXT(query);
    }
    colour.xyz = rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(rayQueryGetWorldRayOriginEXT(query), 1);
    colour.w = rayQueryGetIntersectionTEXT(query, true) + rayQueryGetIntersectionBarycentricsEXT(query, true).x;
}
