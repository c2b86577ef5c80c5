PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE ecs_meta (key TEXT PRIMARY KEY, value);
INSERT INTO ecs_meta VALUES('format',1);
INSERT INTO ecs_meta VALUES('outline','{"ticks":0,"elapsed":{"secs":0,"nanos":0},"slots":3,"free":["0v2"],"tables":[[],["Ghost"],["Position","Armour","Serial"],["Position","Foe"]],"notes":[{"kind":"Component","name":"Polished","order":[1],"index_order":[],"count":0,"stamps":[],"queue":[]},{"kind":"Event","name":"Hit","order":[],"index_order":[],"count":1,"stamps":[],"queue":[{"Timer":{"id":0,"in_ticks":true,"due":2,"length":2,"owner":null,"repeats":true}}]}],"progress":[]}');
INSERT INTO ecs_meta VALUES('saves',1);
CREATE TABLE ecs_member (kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, table_name TEXT NOT NULL UNIQUE, shape JSON TEXT NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO ecs_member VALUES('component','Position',1,'Position','{"form":"struct","columns":[{"name":"x","field":"x","type":"real","optional":false},{"name":"y","field":"y","type":"real","optional":false}]}');
INSERT INTO ecs_member VALUES('component','Armour',1,'Armour','{"form":"struct","columns":[{"name":"rating","field":"rating","type":"integer","optional":false},{"name":"resist","field":"resist","type":"json","optional":false}]}');
INSERT INTO ecs_member VALUES('component','Polished',1,'Polished','{"form":"unit","columns":[]}');
INSERT INTO ecs_member VALUES('component','Ghost',1,'Ghost','{"form":"unit","columns":[]}');
INSERT INTO ecs_member VALUES('component','Serial',1,'Serial','{"form":"single","columns":[{"name":"value","field":"","type":"integer","optional":false}]}');
INSERT INTO ecs_member VALUES('component','Foe',1,'Foe','{"form":"single","columns":[{"name":"value","field":"","type":"json","optional":false}]}');
INSERT INTO ecs_member VALUES('relation','ChildOf',1,'ChildOf','{"form":"unit","columns":[]}');
INSERT INTO ecs_member VALUES('component','ecs.Prototype',1,'ecs.Prototype','{"form":"single","columns":[{"name":"value","field":"","type":"text","optional":false}]}');
INSERT INTO ecs_member VALUES('relation','ecs.InstanceOf',1,'ecs.InstanceOf','{"form":"unit","columns":[]}');
INSERT INTO ecs_member VALUES('resource','Score',1,'Score','{"form":"single","columns":[{"name":"value","field":"","type":"integer","optional":false}]}');
CREATE TABLE ecs_queue (position INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, value JSON TEXT NOT NULL);
INSERT INTO ecs_queue VALUES(1,'event','Hit',1,'3');
CREATE TABLE entity (id INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT UNIQUE, template BOOLEAN NOT NULL DEFAULT 0, handle TEXT UNIQUE, position INTEGER);
INSERT INTO entity VALUES(1,'ada',0,'1v1',4294967296);
INSERT INTO entity VALUES(2,NULL,0,'2v1',8589934592);
INSERT INTO entity VALUES(3,'suit',1,NULL,NULL);
CREATE TABLE IF NOT EXISTS "Position" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "x" REAL, "y" REAL, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Position VALUES(1,0.10000000000000000555,'NaN',1,0);
INSERT INTO Position VALUES(2,X'2d302e30',1e999,0,0);
INSERT INTO Position VALUES(3,1.0,2.0,1,0);
CREATE TABLE IF NOT EXISTS "Armour" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "rating" INTEGER, "resist" JSON TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Armour VALUES(1,7,'["Fire",{"Acid":{"strength":2}}]',1,0);
INSERT INTO Armour VALUES(3,3,'[]',1,1);
CREATE TABLE IF NOT EXISTS "Polished" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Polished VALUES(1,1,0);
CREATE TABLE IF NOT EXISTS "Ghost" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS "Serial" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" INTEGER, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Serial VALUES(1,9,1,0);
CREATE TABLE IF NOT EXISTS "Foe" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" JSON TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO Foe VALUES(2,'1v1',1,0);
CREATE TABLE IF NOT EXISTS "ChildOf" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
INSERT INTO ChildOf VALUES(2,1,4294967296);
CREATE TABLE IF NOT EXISTS "ecs.Prototype" (entity INTEGER PRIMARY KEY REFERENCES entity ON DELETE CASCADE, "value" TEXT, enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS "ecs.InstanceOf" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
CREATE TABLE IF NOT EXISTS "Score" (id INTEGER PRIMARY KEY CHECK (id = 1), "value" INTEGER);
INSERT INTO Score VALUES(1,12);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('entity',3);
CREATE VIEW entity_view AS SELECT entity.id, entity.slug, entity.template, entity.handle,
  "Armour".enabled AS "Armour", "Armour"."rating" AS "Armour_rating", "Armour"."resist" AS "Armour_resist",
  "Foe".enabled AS "Foe", "Foe"."value" AS "Foe_value",
  "Ghost".enabled AS "Ghost",
  "Polished".enabled AS "Polished",
  "Position".enabled AS "Position", "Position"."x" AS "Position_x", "Position"."y" AS "Position_y",
  "Serial".enabled AS "Serial", "Serial"."value" AS "Serial_value",
  "ecs.Prototype".enabled AS "ecs.Prototype", "ecs.Prototype"."value" AS "ecs.Prototype_value"
FROM entity
LEFT JOIN "Armour" ON "Armour".entity = entity.id
LEFT JOIN "Foe" ON "Foe".entity = entity.id
LEFT JOIN "Ghost" ON "Ghost".entity = entity.id
LEFT JOIN "Polished" ON "Polished".entity = entity.id
LEFT JOIN "Position" ON "Position".entity = entity.id
LEFT JOIN "Serial" ON "Serial".entity = entity.id
LEFT JOIN "ecs.Prototype" ON "ecs.Prototype".entity = entity.id;
CREATE TRIGGER ecs_delete AFTER DELETE ON entity BEGIN
  DELETE FROM "Armour" WHERE entity = old.id;
  DELETE FROM "ChildOf" WHERE source = old.id;
  DELETE FROM "ChildOf" WHERE target = old.id;
  DELETE FROM "Foe" WHERE entity = old.id;
  DELETE FROM "Ghost" WHERE entity = old.id;
  DELETE FROM "Polished" WHERE entity = old.id;
  DELETE FROM "Position" WHERE entity = old.id;
  DELETE FROM "Serial" WHERE entity = old.id;
  DELETE FROM "ecs.InstanceOf" WHERE source = old.id;
  DELETE FROM "ecs.InstanceOf" WHERE target = old.id;
  DELETE FROM "ecs.Prototype" WHERE entity = old.id;
END;
COMMIT;
