// For shader debugging: the paragraphs of main try the ways in which the optimizer makes debug information untrue.
// In thread 5,1, a is 5.5, b is 1.25, c is 3, `hit` is true and `zero` is 0.
RWByteAddressBuffer Output : register(u0);
cbuffer Launch : register(b0) { uint Width, Height, Frame; }

void Put(uint2 thread, uint slot, float value) { Output.Store<float>((thread.y * 8 + thread.x) * 16 + slot % 4 * 4, value); }

float Guarded(float over, float under) {
  if (under == 0)
    return 0;
  float quotient = over / under;
  return quotient;
}

[numthreads(8, 8, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
  float a = thread.x + 0.5;
  float b = max(thread.y * 1.25, 0.5);
  float c = max(Frame, 3.0), zero = Frame;
  bool hit = thread.x > 2;

  float radiance = 0.25;
  if (!hit)
    radiance += 2;
  Put(thread, 0, radiance * 3);

  float glow = sqrt(c * 12);
  if (!hit)
    glow += b;
  Put(thread, 0, glow + a);

  float negated = c * -7;
  Put(thread, 1, b + negated);

  float product = a * b * c;
  Put(thread, 2, product + c * glow);

  float partial = a + b + sqrt(c * 3);
  Put(thread, 2, partial - 0.5 + c);

  uint masked = (asuint(a) >> 12 & 0xFF0) | (asuint(b) >> 21 & 0xF);
  Put(thread, 3, masked & 0xFF);
  uint summed = asuint(frac(a)) + ((thread.y + 1 & 0xFFF) | 0x100);
  Put(thread, 3, summed & 0xFF);

  float shared_later = sqrt(b * 20);
  if (!hit)
    shared_later = c / b;
  Put(thread, 4, c / b);
  Put(thread, 5, shared_later);

  float copy = frac(a + b);
  Output.Store<float>((thread.y * 8 + thread.x) * 16, a * 7);
  if (!hit)
    copy = a * 7;
  Put(thread, 5, copy);

  float left = sqrt(b), right = sqrt(c);
  if (!hit)
    left = frac(b);
  else
    right = frac(b);
  Put(thread, 6, left);
  Put(thread, 7, right);

  float twice = sqrt(c * 27);
  if (!hit)
    twice = b - c;
  Put(thread, 7, max(twice, b - c));

  float outer = frac(c / 8);
  if (!hit) {
    float inner = a * a;
    outer -= inner;
  }
  Put(thread, 8, outer);

  Put(thread, 9, Guarded(zero, Frame * 2));
  Put(thread, 9, hit ? b : b / a);

  float total = 0;
  [loop] for (uint turn = 0; turn < thread.y + 2; turn++)
    total += frac(b * turn);
  if (thread.y == 1)
    total *= zero / saturate(zero);
  Put(thread, 10, total);
}
