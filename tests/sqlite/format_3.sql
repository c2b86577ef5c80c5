PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE ecs_meta (key TEXT PRIMARY KEY, value);
INSERT INTO ecs_meta VALUES('format',3);
CREATE TABLE ecs_member (kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, table_name TEXT NOT NULL UNIQUE, shape JSON TEXT NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO ecs_member VALUES('component','Armour',1,'Armour','{"form":"struct","columns":[{"name":"rating","field":"rating","type":"integer","optional":false},{"name":"resist","field":"resist","type":"json","optional":false}]}');
INSERT INTO ecs_member VALUES('component','Serial',1,'Serial','{"form":"single","columns":[{"name":"value","field":"","type":"integer","optional":false}]}');
INSERT INTO ecs_member VALUES('component','Foe',1,'Foe','{"form":"single","columns":[{"name":"value","field":"","type":"json","optional":false}]}');
INSERT INTO ecs_member VALUES('relation','ChildOf',1,'ChildOf','{"form":"unit","columns":[]}');
INSERT INTO ecs_member VALUES('relation','Owes',1,'Owes','{"form":"struct","columns":[{"name":"coins","field":"coins","type":"integer","optional":false},{"name":"witness","field":"witness","type":"json","optional":true}]}');
INSERT INTO ecs_member VALUES('component','ecs.Prototype',1,'ecs.Prototype','{"form":"single","columns":[{"name":"value","field":"","type":"text","optional":false}]}');
INSERT INTO ecs_member VALUES('relation','ecs.InstanceOf',1,'ecs.InstanceOf','{"form":"unit","columns":[]}');
CREATE TABLE ecs_queue (position INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, value JSON TEXT NOT NULL);
CREATE TABLE entity (id INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT UNIQUE, template BOOLEAN NOT NULL DEFAULT 0, handle TEXT UNIQUE, position INTEGER);
INSERT INTO entity VALUES(1,'vest',1,NULL,NULL);
INSERT INTO entity VALUES(2,'scout',1,NULL,NULL);
INSERT INTO entity VALUES(3,'elder',1,NULL,NULL);
INSERT INTO entity VALUES(4,'scout/pack',1,NULL,NULL);
INSERT INTO entity VALUES(5,'scout/Bob''s "friend"',1,NULL,NULL);
INSERT INTO entity VALUES(6,'scout/rat',1,NULL,NULL);
CREATE TABLE IF NOT EXISTS "Armour" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "rating" INTEGER, "resist" JSON TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Armour VALUES(1,2,'[]',1,1);
CREATE TABLE IF NOT EXISTS "Serial" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" INTEGER, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Serial VALUES(3,1,1,0);
CREATE TABLE IF NOT EXISTS "Foe" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" JSON TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Foe VALUES(2,'0v4294967295',1,0);
INSERT INTO Foe VALUES(3,'0v4294967295',1,0);
INSERT INTO Foe VALUES(6,'0v4294967295',1,0);
CREATE TABLE IF NOT EXISTS "ChildOf" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
CREATE TABLE IF NOT EXISTS "Owes" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, "coins" INTEGER, "witness" JSON TEXT, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
CREATE TABLE IF NOT EXISTS "ecs.Prototype" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS "ecs.InstanceOf" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
CREATE TABLE ecs_template_child (position INTEGER PRIMARY KEY, template INTEGER NOT NULL, relation TEXT NOT NULL, child INTEGER NOT NULL, name TEXT, in_place BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO ecs_template_child VALUES(1,2,'ChildOf',1,'vest',0);
INSERT INTO ecs_template_child VALUES(2,2,'ChildOf',4,'pack',1);
INSERT INTO ecs_template_child VALUES(3,2,'ChildOf',1,'vest',0);
INSERT INTO ecs_template_child VALUES(4,2,'Owes',5,'Bob''s "friend"',1);
INSERT INTO ecs_template_child VALUES(5,3,'ChildOf',1,'vest',0);
INSERT INTO ecs_template_child VALUES(6,3,'ChildOf',4,'pack',1);
INSERT INTO ecs_template_child VALUES(7,3,'ChildOf',1,'vest',0);
INSERT INTO ecs_template_child VALUES(8,3,'Owes',5,'Bob''s "friend"',1);
INSERT INTO ecs_template_child VALUES(9,4,'ChildOf',6,'rat',1);
CREATE TABLE ecs_template_link (position INTEGER PRIMARY KEY, template INTEGER NOT NULL, relation TEXT NOT NULL, up INTEGER NOT NULL, down JSON TEXT NOT NULL, version INTEGER, data JSON TEXT);
INSERT INTO ecs_template_link VALUES(1,2,'Owes',0,'["pack"]',NULL,NULL);
INSERT INTO ecs_template_link VALUES(2,3,'Owes',0,'["pack"]',NULL,NULL);
INSERT INTO ecs_template_link VALUES(3,5,'Owes',1,'[]',1,'{"coins":3,"witness":"0v4294967295"}');
CREATE TABLE ecs_template_reference (position INTEGER PRIMARY KEY, template INTEGER NOT NULL, up INTEGER NOT NULL, down JSON TEXT NOT NULL);
INSERT INTO ecs_template_reference VALUES(1,2,0,'["pack","rat"]');
INSERT INTO ecs_template_reference VALUES(2,3,0,'["pack","rat"]');
INSERT INTO ecs_template_reference VALUES(3,5,1,'["pack"]');
INSERT INTO ecs_template_reference VALUES(4,6,2,'[]');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('entity',6);
CREATE TRIGGER ecs_insert AFTER INSERT ON entity WHEN '' IN (new.slug, new.handle) BEGIN
  UPDATE entity SET slug = iif(template = 1, slug, nullif(slug, '')), handle = nullif(handle, '') WHERE id = new.id;
END;
CREATE VIEW entity_view AS SELECT entity.id, entity.slug, entity.template, entity.handle,
  "Armour".enabled AS "Armour", "Armour"."rating" AS "Armour_rating", "Armour"."resist" AS "Armour_resist",
  "Foe".enabled AS "Foe", "Foe"."value" AS "Foe_value",
  "Serial".enabled AS "Serial", "Serial"."value" AS "Serial_value",
  "ecs.Prototype".enabled AS "ecs.Prototype", "ecs.Prototype"."value" AS "ecs.Prototype_value"
FROM entity
LEFT JOIN "Armour" ON "Armour".entity = entity.id
LEFT JOIN "Foe" ON "Foe".entity = entity.id
LEFT JOIN "Serial" ON "Serial".entity = entity.id
LEFT JOIN "ecs.Prototype" ON "ecs.Prototype".entity = entity.id;
CREATE TRIGGER ecs_delete AFTER DELETE ON entity BEGIN
  DELETE FROM "Armour" WHERE entity = old.id;
  DELETE FROM "ChildOf" WHERE source = old.id;
  DELETE FROM "ChildOf" WHERE target = old.id;
  DELETE FROM "Foe" WHERE entity = old.id;
  DELETE FROM "Owes" WHERE source = old.id;
  DELETE FROM "Owes" WHERE target = old.id;
  DELETE FROM "Serial" WHERE entity = old.id;
  DELETE FROM "ecs.InstanceOf" WHERE source = old.id;
  DELETE FROM "ecs.InstanceOf" WHERE target = old.id;
  DELETE FROM "ecs.Prototype" WHERE entity = old.id;
END;
CREATE INDEX ecs_template_child_of ON ecs_template_child (template);
CREATE INDEX ecs_template_link_of ON ecs_template_link (template);
CREATE INDEX ecs_template_reference_of ON ecs_template_reference (template);
COMMIT;
