-- Whether site tie `x` is the one for the site and index of `q`, in tie `t`.
(x.first_query_id, x.site_id, x.as_index) = (t.first_query_id, q.site_id, coalesce(
  (SELECT as_index FROM pixlog_site_tie WHERE (first_query_id, site_id, as_index) = (t.first_query_id, q.site_id, q.as_index)),
  0xFFFFFFFF))
