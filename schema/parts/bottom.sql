-- The build that instance `i` of structure `s` points at.  If that was replaced before the capture, it is
-- the one that replaced it before the structure's last rays.
SELECT coalesce(
  (SELECT max(id) FROM pixlog_build AS b WHERE (b.scene, b.address) = (s.scene, i.address) AND b.id <= s.seen),
  (SELECT min(id) FROM pixlog_build AS b WHERE (b.scene, b.address) = (s.scene, i.address) AND b.id <= s.last_seen))
