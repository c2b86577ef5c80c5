PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE ecs_meta (key TEXT PRIMARY KEY, value);
INSERT INTO ecs_meta VALUES('format',2);
INSERT INTO ecs_meta VALUES('outline','{"ticks":1,"elapsed":{"secs":0,"nanos":0},"slots":4,"free":["3v2"],"tables":[[]],"notes":[{"kind":"Relation","name":"HeldBy","order":[],"index_order":[],"count":3,"stamps":[[2,0,2],[1,0,1]],"queue":[{"Unlink":{"source":"3v1","target":"0v1","made":3}}]}],"progress":[{"schedule":"Tick","stages":[["update",{"switched_off":false,"in_state":false,"open":false,"ticks":0,"last":null,"owed":{"secs":0,"nanos":0}}]],"steps":[{"system":"watch","watched":[],"backlog":[],"readers":[{"of":{"is_event":false,"name":"relation HeldBy"},"read":0,"queued_until":3,"queue":[],"told":[]}]}]}]}');
INSERT INTO ecs_meta VALUES('saves',1);
CREATE TABLE ecs_member (kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, table_name TEXT NOT NULL UNIQUE, shape JSON TEXT NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO ecs_member VALUES('relation','HeldBy',1,'HeldBy','{"form":"struct","columns":[{"name":"count","field":"count","type":"integer","optional":false},{"name":"source_2","field":"source","type":"json","optional":true}]}');
INSERT INTO ecs_member VALUES('resource','Dropped',1,'Dropped','{"form":"single","columns":[{"name":"value","field":"","type":"json","optional":false}]}');
CREATE TABLE ecs_queue (position INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, value JSON TEXT NOT NULL);
INSERT INTO ecs_queue VALUES(1,'relation','HeldBy',1,'{"count":1,"source":null}');
CREATE TABLE entity (id INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT UNIQUE, template BOOLEAN NOT NULL DEFAULT 0, handle TEXT UNIQUE, position INTEGER);
INSERT INTO entity VALUES(1,NULL,0,'0v1',4294967296);
INSERT INTO entity VALUES(2,NULL,0,'1v1',8589934592);
INSERT INTO entity VALUES(3,NULL,0,'2v1',12884901888);
CREATE TABLE IF NOT EXISTS "HeldBy" (source INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, target INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE, "count" INTEGER, "source_2" JSON TEXT, position INTEGER, PRIMARY KEY (source, target), UNIQUE (target, source));
INSERT INTO HeldBy VALUES(3,1,300,NULL,4294967296);
INSERT INTO HeldBy VALUES(2,1,20,'2v1',8589934592);
CREATE TABLE IF NOT EXISTS "Dropped" (id INTEGER PRIMARY KEY CHECK (id = 1), "value" JSON TEXT);
INSERT INTO Dropped VALUES(1,'[0,0,0]');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('entity',3);
CREATE TRIGGER ecs_insert AFTER INSERT ON entity WHEN '' IN (new.slug, new.handle) BEGIN
  UPDATE entity SET slug = iif(template = 1, slug, nullif(slug, '')), handle = nullif(handle, '') WHERE id = new.id;
END;
CREATE VIEW entity_view AS SELECT entity.id, entity.slug, entity.template, entity.handle
FROM entity;
CREATE TRIGGER ecs_delete AFTER DELETE ON entity BEGIN
  DELETE FROM "HeldBy" WHERE source = old.id;
  DELETE FROM "HeldBy" WHERE target = old.id;
END;
COMMIT;
