CREATE MATERIALIZED VIEW terms (
  -- What this trace's API calls each thing that the APIs name differently.
  api,   -- vulkan if all its sites are Vulkan's, else d3d12.
  kind,  -- ray flag, instance flag, word or label.
  bit,   -- A flag's; otherwise 0.
  term,  -- Direct3D's name.
  name   -- That of the trace's API.
) AS VALUES
  @terms();
