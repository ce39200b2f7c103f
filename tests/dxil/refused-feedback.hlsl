// -T ps_6_5
// sampler feedback
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> feedback;
Texture2D page;
SamplerState filter;

void main(float2 uv : UV) { feedback.WriteSamplerFeedback(page, filter, uv); }
