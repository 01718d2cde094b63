BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE comparisons (
	id VARCHAR(32) NOT NULL, 
	guest_id VARCHAR(32), 
	document JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "comparisons" VALUES('f6cf370d9de345f1be75f3ed8869b57a','36ef72c3d02d41f79ccb586996ba9c85','{"title": "The Bus", "seed": 768214, "sentences": 1, "columns": [{"draft_id": "7a366ca8b4904299be6435ac2662ae81", "name": "Direct", "changed_from": "", "change": ""}, {"draft_id": "3e651210817f462683ae66be25fadee2", "name": "Static", "changed_from": "", "change": ""}], "is_blind": true, "vote": "7a366ca8b4904299be6435ac2662ae81"}',1.79877228876840519907e+09);
CREATE TABLE drafts (
	id VARCHAR(32) NOT NULL, 
	head INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	search_text TEXT NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	deleted_at DOUBLE, study_id VARCHAR(32), guest_id VARCHAR(32), comparison_id VARCHAR(32), copy_number INTEGER, document JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "drafts" VALUES('468a6a7eb23d4ba09d19aa3566d2758c',3,6,'a walk dog park the wolf came 1. the park came 2.',1.79871617179673385627e+09,NULL,NULL,NULL,NULL,NULL,'{"title": "A Walk", "schema": "static", "beats": [{"cue": "dog", "cue_source": "person", "sentences": [{"version": {"text": "The wolf came 1.", "author": "edited", "written_for": "dog", "model": "recorder", "model_text": "The dog came 1."}, "locked": false, "moved": false, "id": "a0aa2db6a9e2"}], "id": "765e1e9b0fdb"}, {"cue": "park", "cue_source": "person", "sentences": [{"version": {"text": "The park came 2.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 2."}, "locked": false, "moved": false, "id": "3cae002e7024"}], "id": "701154238325"}], "seed": 1, "creativity": 0.5, "model": ""}');
INSERT INTO "drafts" VALUES('7a366ca8b4904299be6435ac2662ae81',6,1,'the bus  the thing came 1.',1.7987722891773564815e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85','f6cf370d9de345f1be75f3ed8869b57a',NULL,'{"title": "The Bus", "schema": "direct", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "The thing came 1.", "author": "model", "written_for": "", "model": "recorder", "model_text": "The thing came 1.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "bf041c9b27fa"}], "id": "40e7ad091bac", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}');
INSERT INTO "drafts" VALUES('3e651210817f462683ae66be25fadee2',8,2,'the bus word2 the word2 came 3.',1.79877228920891284939e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85','f6cf370d9de345f1be75f3ed8869b57a',NULL,'{"title": "The Bus", "schema": "static", "beats": [{"cue": "word2", "cue_source": "model", "sentences": [{"version": {"text": "The word2 came 3.", "author": "model", "written_for": "word2", "model": "recorder", "model_text": "The word2 came 3.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "c99bfaeec05c"}], "id": "eb0a40f5aea0", "idea": "idea 2"}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}');
INSERT INTO "drafts" VALUES('8ce26393477643659c99fb6f0b15a003',9,0,'the bus  the thing came 1.',1.7987722892238559723e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85',NULL,NULL,'{"title": "The Bus", "schema": "direct", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "The thing came 1.", "author": "model", "written_for": "", "model": "recorder", "model_text": "The thing came 1.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "bf041c9b27fa"}], "id": "40e7ad091bac", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}');
INSERT INTO "drafts" VALUES('559db4e3cc8a4d11b2e2562674a5934a',10,0,'the cafe          ',1.79887211934843373305e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85',NULL,NULL,'{"title": "The Caf\u00e9", "schema": "static", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a776293fabd6"}], "id": "9e6dd388a5ba", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "284f19895356"}], "id": "e74f672642e3", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "15b0929cbcf6"}], "id": "821828539f55", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a840530df805"}], "id": "29a5da5a89de", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "8eb528d80d26"}], "id": "26ec3863db26", "idea": ""}], "seed": 53061, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}');
INSERT INTO "drafts" VALUES('31dfc203dbd24b54abb5c00301aad4ca',11,0,'the cafe          ',1.79887211936458158495e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85',NULL,1,'{"title": "The Caf\u00e9", "schema": "static", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a776293fabd6"}], "id": "9e6dd388a5ba", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "284f19895356"}], "id": "e74f672642e3", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "15b0929cbcf6"}], "id": "821828539f55", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a840530df805"}], "id": "29a5da5a89de", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "8eb528d80d26"}], "id": "26ec3863db26", "idea": ""}], "seed": 53061, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}');
INSERT INTO "drafts" VALUES('160d15de264646dd8c8add24f362e031',16,5,'home ines rowed home. then it rained 1 times. it was late.',1.79890020702442574498e+09,NULL,NULL,'36ef72c3d02d41f79ccb586996ba9c85',NULL,NULL,'{"title": "Home", "schema": "outline", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "Ines rowed home.", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": "", "imagined": [], "suggestion": ""}, "locked": false, "moved": false, "id": "a6a33578150b", "lead": "\n", "looks": "", "summary": ""}, {"version": {"text": "Then it rained 1 times.", "author": "model", "written_for": "", "model": "recorder", "model_text": "Then it rained 1 times.", "missed": false, "idea": "", "imagined": [], "suggestion": "385f93b6f9c342a8"}, "locked": false, "moved": false, "id": "e4c4d6cb682a", "lead": " ", "looks": "", "summary": ""}, {"version": {"text": "It was late.", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": "", "imagined": [], "suggestion": ""}, "locked": false, "moved": false, "id": "bbcf350398d9", "lead": "\n\n", "looks": "-        iiii", "summary": ""}], "id": "343b37c4f23f", "idea": "", "words": 0, "suggestion": "", "moved_from": null}], "seed": 928561, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": [], "premise": "", "notes": "It is June.", "point_of_view": "", "tense": ""}, "imagined": [], "words": 0, "ending": "", "ending_looks": ""}');
CREATE TABLE guests (
	id VARCHAR(32) NOT NULL, 
	name TEXT NOT NULL, 
	token VARCHAR(64), 
	created_at DOUBLE NOT NULL, 
	served_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_guests_token UNIQUE (token)
);
INSERT INTO "guests" VALUES('36ef72c3d02d41f79ccb586996ba9c85','Guest one','b4f44732f44891e2b8477f0887268023',1.79877228874218654626e+09,1.7989002066011648178e+09);
CREATE TABLE imported_votes (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	item TEXT NOT NULL, 
	prompt TEXT NOT NULL, 
	rater TEXT NOT NULL, 
	system_a TEXT NOT NULL, 
	system_b TEXT NOT NULL, 
	aspect TEXT NOT NULL, 
	choice TEXT NOT NULL, strength TEXT DEFAULT '' NOT NULL, writer_a TEXT DEFAULT '' NOT NULL, writer_b TEXT DEFAULT '' NOT NULL, details JSON, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_imported_votes_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "imported_votes" VALUES(1,'8d76d589cef040bbb5f47d53a2d77801','1','Box 1','r001','zebrafish','quagga','fidelity','a','','','',NULL);
INSERT INTO "imported_votes" VALUES(2,'8d76d589cef040bbb5f47d53a2d77801','1','Box 1','r001','zebrafish','quagga','coherence','a','','','',NULL);
INSERT INTO "imported_votes" VALUES(3,'8d76d589cef040bbb5f47d53a2d77801','1','Box 1','r001','zebrafish','quagga','interestingness','a','','','',NULL);
INSERT INTO "imported_votes" VALUES(4,'8d76d589cef040bbb5f47d53a2d77801','1','Box 1','r001','zebrafish','quagga','overall','a','','','',NULL);
INSERT INTO "imported_votes" VALUES(5,'8d76d589cef040bbb5f47d53a2d77801','2','Box 0','r001','quagga','zebrafish','fidelity','b','','','',NULL);
INSERT INTO "imported_votes" VALUES(6,'8d76d589cef040bbb5f47d53a2d77801','2','Box 0','r001','quagga','zebrafish','coherence','b','','','',NULL);
INSERT INTO "imported_votes" VALUES(7,'8d76d589cef040bbb5f47d53a2d77801','2','Box 0','r001','quagga','zebrafish','interestingness','b','','','',NULL);
INSERT INTO "imported_votes" VALUES(8,'8d76d589cef040bbb5f47d53a2d77801','2','Box 0','r001','quagga','zebrafish','overall','b','','','',NULL);
CREATE TABLE jobs (
	id VARCHAR(32) NOT NULL, 
	draft_id VARCHAR(32) NOT NULL, 
	steps JSON NOT NULL, 
	steps_left INTEGER NOT NULL, 
	partial TEXT NOT NULL, 
	error TEXT, 
	lease VARCHAR(32), 
	lease_until DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, background BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_jobs_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
CREATE TABLE judgments (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	pair_id INTEGER NOT NULL, 
	rater_id INTEGER NOT NULL, 
	ticket VARCHAR(32) NOT NULL, 
	flipped BOOLEAN NOT NULL, 
	shown_at DOUBLE NOT NULL, 
	lease_until DOUBLE, 
	submitted_at DOUBLE, 
	answers JSON, 
	counted BOOLEAN NOT NULL, seen_at DOUBLE DEFAULT '0' NOT NULL, seconds DOUBLE DEFAULT '0' NOT NULL, arrival INTEGER DEFAULT '0' NOT NULL, late BOOLEAN DEFAULT 0 NOT NULL, reason TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_judgments_once UNIQUE (pair_id, rater_id), 
	CONSTRAINT fk_judgments_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_judgments_pair FOREIGN KEY(pair_id) REFERENCES pairs (id), 
	CONSTRAINT fk_judgments_rater FOREIGN KEY(rater_id) REFERENCES raters (id)
);
INSERT INTO "judgments" VALUES(1,'0a51210d606f4eb0af27c6c5e43b2614',1,1,'cc1ba6aecbff28ced945589e',0,1.79871617181891107562e+09,NULL,1.79871617182275533681e+09,'{"fidelity": "a", "coherence": "a", "interestingness": "a", "overall": "a"}',1,1.79871617182275533681e+09,3.84426116943359375e-03,1,0,'');
INSERT INTO "judgments" VALUES(2,'0a51210d606f4eb0af27c6c5e43b2614',3,1,'d6326c9f69ff2db28c4fa2c5',0,1.79871617182637858391e+09,NULL,1.79871617182896113397e+09,'{"fidelity": "a", "coherence": "a", "interestingness": "a", "overall": "a"}',0,1.79871617182896113397e+09,2.582550048828125e-03,1,0,'');
INSERT INTO "judgments" VALUES(3,'0a51210d606f4eb0af27c6c5e43b2614',2,1,'61d38dc5725f363628d084dc',1,1.79871617183043813704e+09,NULL,1.79871617183263254164e+09,'{"fidelity": "b", "coherence": "b", "interestingness": "b", "overall": "b"}',1,1.79871617183263254164e+09,2.19440460205078125e-03,1,0,'');
INSERT INTO "judgments" VALUES(4,'f2aadb2d0d4b4cdea3c7c4986037dfb1',6,3,'6513a822dba5c84132ff59f5',1,1.7988721205504758358e+09,NULL,1.79887212065146708493e+09,'{"fidelity": "b", "coherence": "b", "interestingness": "b", "overall": "b"}',1,1.79887212065146708493e+09,1.00993871688842773437e-01,1,0,'');
INSERT INTO "judgments" VALUES(5,'b2a2bfd6ddf9487893894f81462569e7',10,4,'35f9e93926fe68e985efcbc1',0,1.79891016978485083575e+09,NULL,1.79891016979086518288e+09,'{"overall": "much-a"}',0,1.79891016979086518288e+09,6.016254425048828125e-03,1,0,'Simulated.');
INSERT INTO "judgments" VALUES(6,'b2a2bfd6ddf9487893894f81462569e7',8,4,'ec097f71462c094015f9b9da',0,1.79891016979996466633e+09,NULL,1.79891016980354690553e+09,'{"overall": "much-a"}',1,1.79891016980354690553e+09,3.5846233367919921875e-03,1,0,'Simulated.');
INSERT INTO "judgments" VALUES(7,'b2a2bfd6ddf9487893894f81462569e7',9,4,'7d27147d699b66cfc36fccf5',0,1.79891016980897355077e+09,NULL,1.79891016981247496607e+09,'{"overall": "much-a"}',0,1.79891016981247496607e+09,3.5035610198974609375e-03,1,0,'Simulated.');
INSERT INTO "judgments" VALUES(8,'b2a2bfd6ddf9487893894f81462569e7',7,4,'278debc6d462441e9f672fa0',1,1.79891016981663012502e+09,NULL,1.79891016982016301159e+09,'{"overall": "much-b"}',1,1.79891016982016301159e+09,3.53527069091796875e-03,1,0,'Simulated.');
INSERT INTO "judgments" VALUES(9,'b2a2bfd6ddf9487893894f81462569e7',10,5,'13a61caa1dbb06f804761ca3',0,1.79891016983287239071e+09,NULL,1.79891016983629822723e+09,'{"overall": "much-a"}',0,1.79891016983629822723e+09,3.4282207489013671875e-03,2,0,'Simulated.');
INSERT INTO "judgments" VALUES(10,'b2a2bfd6ddf9487893894f81462569e7',8,5,'90479253fb06e0878a2bbaa9',1,1.79891016984508681298e+09,NULL,1.79891016984959983826e+09,'{"overall": "much-a"}',0,1.79891016984959983826e+09,4.515171051025390625e-03,2,0,'Simulated.');
INSERT INTO "judgments" VALUES(11,'b2a2bfd6ddf9487893894f81462569e7',9,5,'122202f3e8274d730e2db1f3',1,1.79891016985405254361e+09,NULL,1.79891016985776257515e+09,'{"overall": "much-a"}',0,1.79891016985776257515e+09,3.7124156951904296875e-03,2,0,'Simulated.');
INSERT INTO "judgments" VALUES(12,'b2a2bfd6ddf9487893894f81462569e7',10,6,'124f1874f7dea3f6b03bcb71',0,1.79891016987308382992e+09,NULL,1.79891016987638163561e+09,'{"overall": "much-a"}',0,1.79891016987638163561e+09,3.3009052276611328125e-03,3,0,'Simulated.');
INSERT INTO "judgments" VALUES(13,'b2a2bfd6ddf9487893894f81462569e7',8,6,'5afabd7a36cf7b5b4bc7d1b8',1,1.79891016988212656979e+09,NULL,1.79891016988541412348e+09,'{"overall": "much-b"}',1,1.79891016988541412348e+09,3.28922271728515625e-03,3,0,'Simulated.');
INSERT INTO "judgments" VALUES(14,'b2a2bfd6ddf9487893894f81462569e7',9,6,'888a6facb01359f0ae6555a5',1,1.79891016988961434364e+09,NULL,1798910169.89309,'{"overall": "much-b"}',0,1798910169.89309,3.4770965576171875e-03,3,0,'Simulated.');
INSERT INTO "judgments" VALUES(15,'b2a2bfd6ddf9487893894f81462569e7',7,6,'890d58d732c3e8a6b91a1fd8',0,1.79891016989706468585e+09,NULL,1.79891016990046548841e+09,'{"overall": "much-a"}',1,1.79891016990046548841e+09,3.4019947052001953125e-03,2,0,'Simulated.');
CREATE TABLE ledger (
	kind VARCHAR(32) NOT NULL, 
	subject TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	PRIMARY KEY (kind, subject)
);
INSERT INTO "ledger" VALUES('raters','0a51210d606f4eb0af27c6c5e43b2614',1);
INSERT INTO "ledger" VALUES('link-changes','36ef72c3d02d41f79ccb586996ba9c85',1);
INSERT INTO "ledger" VALUES('link-changes','17208b7386b9413e89f0c06bde2f881e',1);
INSERT INTO "ledger" VALUES('erased-guest','17208b7386b9413e89f0c06bde2f881e',1);
INSERT INTO "ledger" VALUES('erased-rater','f2aadb2d0d4b4cdea3c7c4986037dfb1/r001',1);
INSERT INTO "ledger" VALUES('raters','f2aadb2d0d4b4cdea3c7c4986037dfb1',2);
INSERT INTO "ledger" VALUES('raters','b2a2bfd6ddf9487893894f81462569e7',3);
CREATE TABLE model_answers (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	model TEXT NOT NULL, 
	digest VARCHAR(32) NOT NULL, 
	leaning DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_model_answers_once UNIQUE (study_id, model, digest), 
	CONSTRAINT fk_model_answers_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "model_answers" VALUES(1,'b2a2bfd6ddf9487893894f81462569e7','server:judge','77dfc65e6e557bb29f1fb13436cd678e',-1.0);
INSERT INTO "model_answers" VALUES(2,'b2a2bfd6ddf9487893894f81462569e7','server:judge','b834346e1f4915d39253cf3c5877be75',1.0);
CREATE TABLE offers (
	id INTEGER NOT NULL, 
	draft_id VARCHAR(32) NOT NULL, 
	target VARCHAR(32) NOT NULL, 
	document JSON NOT NULL, 
	fresh BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_offers_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
INSERT INTO "offers" VALUES(1,'468a6a7eb23d4ba09d19aa3566d2758c','a0aa2db6a9e2','{"version": {"text": "The dog came 1.", "author": "model", "written_for": "dog", "model": "recorder", "model_text": "The dog came 1."}, "reason": "earlier"}',0);
INSERT INTO "offers" VALUES(2,'468a6a7eb23d4ba09d19aa3566d2758c','3cae002e7024','{"version": {"text": "The park came 2.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 2."}, "reason": "earlier"}',0);
INSERT INTO "offers" VALUES(3,'468a6a7eb23d4ba09d19aa3566d2758c','3cae002e7024','{"version": {"text": "The park came 5.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 5."}, "reason": "suggested"}',1);
INSERT INTO "offers" VALUES(4,'468a6a7eb23d4ba09d19aa3566d2758c','3cae002e7024','{"version": {"text": "The park came 4.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 4."}, "reason": "suggested"}',1);
INSERT INTO "offers" VALUES(5,'468a6a7eb23d4ba09d19aa3566d2758c','3cae002e7024','{"version": {"text": "The park came 3.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 3."}, "reason": "suggested"}',1);
INSERT INTO "offers" VALUES(6,'7a366ca8b4904299be6435ac2662ae81','bf041c9b27fa','{"version": {"text": "The thing came 1.", "author": "model", "written_for": "", "model": "recorder", "model_text": "The thing came 1.", "missed": false, "idea": ""}, "reason": "earlier"}',0);
INSERT INTO "offers" VALUES(7,'3e651210817f462683ae66be25fadee2','eb0a40f5aea0','{"version": {"text": "word2", "author": "model", "written_for": "", "model": "recorder", "model_text": "word2", "missed": false, "idea": "idea 2"}, "reason": "earlier"}',0);
INSERT INTO "offers" VALUES(8,'3e651210817f462683ae66be25fadee2','c99bfaeec05c','{"version": {"text": "The word2 came 3.", "author": "model", "written_for": "word2", "model": "recorder", "model_text": "The word2 came 3.", "missed": false, "idea": ""}, "reason": "earlier"}',0);
INSERT INTO "offers" VALUES(9,'160d15de264646dd8c8add24f362e031','e4c4d6cb682a','{"version": {"text": "Then it rained 1 times.", "author": "model", "written_for": "", "model": "recorder", "model_text": "Then it rained 1 times.", "missed": false, "idea": "", "imagined": [], "suggestion": "385f93b6f9c342a8"}, "reason": "earlier", "passage": ""}',0);
CREATE TABLE pairs (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	system_1 TEXT NOT NULL, 
	system_2 TEXT NOT NULL, 
	text_1 TEXT NOT NULL, 
	text_2 TEXT NOT NULL, 
	check_kind TEXT NOT NULL, 
	filled INTEGER NOT NULL, answer_key JSON, story_1 INTEGER, story_2 INTEGER, withdrawn BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_pairs_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "pairs" VALUES(1,'0a51210d606f4eb0af27c6c5e43b2614',1,'Box 1','zebrafish','quagga','Ana found box 1. It was shut. The key was lost. Ana gave up.','Ben found box 1. It was shut. The key was lost. Ben gave up.','',1,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(2,'0a51210d606f4eb0af27c6c5e43b2614',2,'Box 0','zebrafish','quagga','Ana found box 0. It was shut. The key was lost. Ana gave up.','Ben found box 0. It was shut. The key was lost. Ben gave up.','',1,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(3,'0a51210d606f4eb0af27c6c5e43b2614',3,'Box 1','','','Ana found box 1. It was shut. The key was lost. Ana gave up.','Ana gave up. It was shut. The key was lost. Ana found box 1.','shuffled',1,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(4,'0a51210d606f4eb0af27c6c5e43b2614',4,'Box 0','','','Ana found box 0. It was shut. The key was lost. Ana gave up.','Ana gave up. The key was lost. It was shut. Ana found box 0.','shuffled',0,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(5,'0a51210d606f4eb0af27c6c5e43b2614',5,'Box 1','','','Ana found box 1. It was shut. The key was lost. Ana gave up.','Ana found box 0. It was shut. The key was lost. Ana gave up.','other title',0,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(6,'f2aadb2d0d4b4cdea3c7c4986037dfb1',1,'Box 0','zebrafish','quagga','Ana 0 found a box. It was shut. The key was lost. Ana left 0.','Ben 0 found a box. It was shut. The key was lost. Ben left 0.','',1,NULL,NULL,NULL,0);
INSERT INTO "pairs" VALUES(7,'b2a2bfd6ddf9487893894f81462569e7',1,'Box 1','zebrafish','quagga','Ana 1 found a box. It was shut. The key was lost. Ana left 1.','Ben 1 found a box. It was shut. The key was lost. Ben left 1.','',2,NULL,2,4,0);
INSERT INTO "pairs" VALUES(8,'b2a2bfd6ddf9487893894f81462569e7',2,'Box 0','zebrafish','quagga','Ana 0 found a box. It was shut. The key was lost. Ana left 0.','Ben 0 found a box. It was shut. The key was lost. Ben left 0.','',2,NULL,1,3,0);
INSERT INTO "pairs" VALUES(9,'b2a2bfd6ddf9487893894f81462569e7',3,'Try','','','Ana tried.','No.','gold',2,'{"aspect": "overall", "answer": "a", "feedback": "A has a plot."}',NULL,NULL,0);
INSERT INTO "pairs" VALUES(10,'b2a2bfd6ddf9487893894f81462569e7',4,'Try','','','Ana tried.','No.','practice',2,'{"aspect": "overall", "answer": "a", "feedback": "A has a plot."}',NULL,NULL,0);
CREATE TABLE raters (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	token VARCHAR(64) NOT NULL, 
	label TEXT NOT NULL, 
	prolific_study TEXT NOT NULL, 
	prolific_session TEXT NOT NULL, 
	exclusion TEXT NOT NULL, 
	prolific_pid VARCHAR(64), 
	consented_at DOUBLE, 
	finished_at DOUBLE, background JSON, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_raters_token UNIQUE (token), 
	CONSTRAINT uq_raters_number UNIQUE (study_id, number), 
	CONSTRAINT uq_raters_prolific_pid UNIQUE (study_id, prolific_pid), 
	CONSTRAINT fk_raters_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "raters" VALUES(1,'0a51210d606f4eb0af27c6c5e43b2614',1,'a0e98226782a55b00af40aa4','','','','',NULL,1.79871617181584239003e+09,1.79871617183422422402e+09,NULL);
INSERT INTO "raters" VALUES(2,'f2aadb2d0d4b4cdea3c7c4986037dfb1',1,'c8e795e3c03a822c5591a9ca','','','','erased on request',NULL,NULL,NULL,NULL);
INSERT INTO "raters" VALUES(3,'f2aadb2d0d4b4cdea3c7c4986037dfb1',2,'3ad03caa7b8976d84a9d60c8','','','','',NULL,1.7988721205388948917e+09,1.7988721206539885997e+09,NULL);
INSERT INTO "raters" VALUES(4,'b2a2bfd6ddf9487893894f81462569e7',1,'385d94949f5b33b058c8c2ce','','','','',NULL,1.79891016977562642094e+09,1798910169.82272,'{"reads": "Yes"}');
INSERT INTO "raters" VALUES(5,'b2a2bfd6ddf9487893894f81462569e7',2,'b5a3faaa178dde05b2ff9867','','','','declared rule: failed 1 check',NULL,1.7989101698279688358e+09,NULL,'{"reads": "Yes"}');
INSERT INTO "raters" VALUES(6,'b2a2bfd6ddf9487893894f81462569e7',3,'da243c066f0643224100f78c','','','','',NULL,1.79891016986800765988e+09,1.79891016990303468704e+09,'{"reads": "Yes"}');
CREATE TABLE receipts (
	id VARCHAR(64) NOT NULL, 
	draft_id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_receipts_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
CREATE TABLE revisions (
	id INTEGER NOT NULL, 
	draft_id VARCHAR(32) NOT NULL, 
	parent INTEGER, 
	label TEXT NOT NULL, 
	burst TEXT NOT NULL, 
	document JSON NOT NULL, 
	saved_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_revisions_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES(1,'468a6a7eb23d4ba09d19aa3566d2758c',NULL,'','','{"title": "A Walk", "schema": "static", "beats": [{"cue": "dog", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": ""}, "locked": false, "moved": false, "id": "a0aa2db6a9e2"}], "id": "765e1e9b0fdb"}, {"cue": "park", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": ""}, "locked": false, "moved": false, "id": "3cae002e7024"}], "id": "701154238325"}], "seed": 1, "creativity": 0.5, "model": ""}',1.79871617149860119812e+09);
INSERT INTO "revisions" VALUES(2,'468a6a7eb23d4ba09d19aa3566d2758c',1,'the model''s writing','7a2da11a41c9488686a5159f35ff5573 write','{"title": "A Walk", "schema": "static", "beats": [{"cue": "dog", "cue_source": "person", "sentences": [{"version": {"text": "The dog came 1.", "author": "model", "written_for": "dog", "model": "recorder", "model_text": "The dog came 1."}, "locked": false, "moved": false, "id": "a0aa2db6a9e2"}], "id": "765e1e9b0fdb"}, {"cue": "park", "cue_source": "person", "sentences": [{"version": {"text": "The park came 2.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 2."}, "locked": false, "moved": false, "id": "3cae002e7024"}], "id": "701154238325"}], "seed": 1, "creativity": 0.5, "model": ""}',1.79871617164991497994e+09);
INSERT INTO "revisions" VALUES(3,'468a6a7eb23d4ba09d19aa3566d2758c',2,'typing','','{"title": "A Walk", "schema": "static", "beats": [{"cue": "dog", "cue_source": "person", "sentences": [{"version": {"text": "The wolf came 1.", "author": "edited", "written_for": "dog", "model": "recorder", "model_text": "The dog came 1."}, "locked": false, "moved": false, "id": "a0aa2db6a9e2"}], "id": "765e1e9b0fdb"}, {"cue": "park", "cue_source": "person", "sentences": [{"version": {"text": "The park came 2.", "author": "model", "written_for": "park", "model": "recorder", "model_text": "The park came 2."}, "locked": false, "moved": false, "id": "3cae002e7024"}], "id": "701154238325"}], "seed": 1, "creativity": 0.5, "model": ""}',1.79871617179638576509e+09);
INSERT INTO "revisions" VALUES(4,'7a366ca8b4904299be6435ac2662ae81',NULL,'','','{"title": "The Bus", "schema": "direct", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "bf041c9b27fa"}], "id": "40e7ad091bac", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79877228875792121885e+09);
INSERT INTO "revisions" VALUES(5,'3e651210817f462683ae66be25fadee2',NULL,'','','{"title": "The Bus", "schema": "static", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "c99bfaeec05c"}], "id": "eb0a40f5aea0", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79877228876715779303e+09);
INSERT INTO "revisions" VALUES(6,'7a366ca8b4904299be6435ac2662ae81',4,'the model''s writing','282a06e3cc5446d8a971d294d5aadbaf write','{"title": "The Bus", "schema": "direct", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "The thing came 1.", "author": "model", "written_for": "", "model": "recorder", "model_text": "The thing came 1.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "bf041c9b27fa"}], "id": "40e7ad091bac", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79877228917707419398e+09);
INSERT INTO "revisions" VALUES(7,'3e651210817f462683ae66be25fadee2',5,'the model''s plan','598b2377084346b08b2603f55766ef36 plan','{"title": "The Bus", "schema": "static", "beats": [{"cue": "word2", "cue_source": "model", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "c99bfaeec05c"}], "id": "eb0a40f5aea0", "idea": "idea 2"}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.7987722891936938763e+09);
INSERT INTO "revisions" VALUES(8,'3e651210817f462683ae66be25fadee2',7,'the model''s writing','598b2377084346b08b2603f55766ef36 write','{"title": "The Bus", "schema": "static", "beats": [{"cue": "word2", "cue_source": "model", "sentences": [{"version": {"text": "The word2 came 3.", "author": "model", "written_for": "word2", "model": "recorder", "model_text": "The word2 came 3.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "c99bfaeec05c"}], "id": "eb0a40f5aea0", "idea": "idea 2"}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79877228920871424676e+09);
INSERT INTO "revisions" VALUES(9,'8ce26393477643659c99fb6f0b15a003',NULL,'','','{"title": "The Bus", "schema": "direct", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "The thing came 1.", "author": "model", "written_for": "", "model": "recorder", "model_text": "The thing came 1.", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "bf041c9b27fa"}], "id": "40e7ad091bac", "idea": ""}], "seed": 768214, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79877228922362899783e+09);
INSERT INTO "revisions" VALUES(10,'559db4e3cc8a4d11b2e2562674a5934a',NULL,'','','{"title": "The Caf\u00e9", "schema": "static", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a776293fabd6"}], "id": "9e6dd388a5ba", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "284f19895356"}], "id": "e74f672642e3", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "15b0929cbcf6"}], "id": "821828539f55", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a840530df805"}], "id": "29a5da5a89de", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "8eb528d80d26"}], "id": "26ec3863db26", "idea": ""}], "seed": 53061, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79887211934729170795e+09);
INSERT INTO "revisions" VALUES(11,'31dfc203dbd24b54abb5c00301aad4ca',NULL,'','','{"title": "The Caf\u00e9", "schema": "static", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a776293fabd6"}], "id": "9e6dd388a5ba", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "284f19895356"}], "id": "e74f672642e3", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "15b0929cbcf6"}], "id": "821828539f55", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "a840530df805"}], "id": "29a5da5a89de", "idea": ""}, {"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": ""}, "locked": false, "moved": false, "id": "8eb528d80d26"}], "id": "26ec3863db26", "idea": ""}], "seed": 53061, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": []}, "rules": {"constrained": true, "no_repeats": true, "true_outline": 0}}',1.79887211936421537398e+09);
INSERT INTO "revisions" VALUES(12,'160d15de264646dd8c8add24f362e031',NULL,'','','{"title": "Home", "schema": "outline", "beats": [{"cue": "", "cue_source": "person", "sentences": [{"version": {"text": "Mira rowed home.", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": "", "imagined": [], "suggestion": ""}, "locked": false, "moved": false, "id": "a6a33578150b", "lead": "\n", "looks": "", "summary": ""}, {"version": {"text": "It was late.", "author": "person", "written_for": "", "model": "", "model_text": "", "missed": false, "idea": "", "imagined": [], "suggestion": ""}, "locked": false, "moved": false, "id": "bbcf350398d9", "lead": "\n\n", "looks": "-", "summary": ""}], "id": "343b37c4f23f", "idea": "", "words": 0, "suggestion": "", "moved_from": null}], "seed": 928561, "creativity": 0.5, "model": "", "style": {"tone": "", "characters": [], "avoid": [], "premise": "", "notes": "", "point_of_view": "", "tense": ""}, "imagined": [], "words": 0, "ending": "", "ending_looks": ""}',1.79890020657373356826e+09);
INSERT INTO "revisions" VALUES(13,'160d15de264646dd8c8add24f362e031',12,'typing','','[[32, 33, ["\"looks\":\"-        iiii\""]]]',1.79890020658350610737e+09);
INSERT INTO "revisions" VALUES(14,'160d15de264646dd8c8add24f362e031',13,'typing','','[[46, 47, ["\"notes\":\"It is June.\""]]]',1.79890020658656311037e+09);
INSERT INTO "revisions" VALUES(15,'160d15de264646dd8c8add24f362e031',14,'the model''s writing','88ed48bd3de941a0abe946008b3ea46d continue','[[19, 19, ["{\"version\":{\"text\":\"Then it rained 1 times.\"", "\"author\":\"model\"", "\"written_for\":\"\"", "\"model\":\"recorder\"", "\"model_text\":\"Then it rained 1 times.\"", "\"missed\":false", "\"idea\":\"\"", "\"imagined\":[]", "\"suggestion\":\"385f93b6f9c342a8\"}", "\"locked\":false", "\"moved\":false", "\"id\":\"e4c4d6cb682a\"", "\"lead\":\" \"", "\"looks\":\"\"", "\"summary\":\"\"}"]]]',1.79890020701459741594e+09);
INSERT INTO "revisions" VALUES(16,'160d15de264646dd8c8add24f362e031',15,'renaming','','[[4, 5, ["\"sentences\":[{\"version\":{\"text\":\"Ines rowed home.\""]]]',1.79890020702404809004e+09);
CREATE TABLE studies (
	id VARCHAR(32) NOT NULL, 
	name TEXT NOT NULL, 
	status TEXT NOT NULL, 
	link VARCHAR(64) NOT NULL, 
	design JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	launched_at DOUBLE, 
	pairs INTEGER NOT NULL, 
	closed_at DOUBLE, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_studies_name UNIQUE (name), 
	CONSTRAINT uq_studies_link UNIQUE (link)
);
INSERT INTO "studies" VALUES('0a51210d606f4eb0af27c6c5e43b2614','Boxes','open','5d59e5e6d36c5ef5b2cdedd5','{"aspects": [{"name": "fidelity", "question": "Which story keeps better to the title?"}, {"name": "coherence", "question": "Which story holds together and makes more sense?"}, {"name": "interestingness", "question": "Which story is more interesting?"}, {"name": "overall", "question": "Which story do you like better overall?"}], "judgments": 1, "by_majority": false, "consent": "You are invited to compare short stories for research. Some may have been written by a computer, and they have not all been read beforehand.\n\nWe record your answers and how long each takes, and your Prolific ID if you came from Prolific. Answers may be published under a number, never under your name or ID. Taking part is voluntary, and you can stop at any time by closing this page.", "instructions": "You will see a title and two stories. Read both to the end, then answer each question on its own: one story can be better in one way and worse in another. Choose Equal when you cannot tell them apart. Which story comes first means nothing.", "comparisons": [], "max_titles": 0, "pairs_per_rater": 0, "check_every": 5, "lease_minutes": 15, "open_link": true, "alike": false, "hourly_rate": 12.0, "completion_code": "FE73A284", "seed": 736390864}',1.7987161717987692356e+09,1.79871617180727696419e+09,2,NULL);
INSERT INTO "studies" VALUES('8d76d589cef040bbb5f47d53a2d77801','Elsewhere','imported','365bf5227550f71d454b7166','{"aspects": [{"name": "fidelity", "question": "Which story keeps better to the title?"}, {"name": "coherence", "question": "Which story holds together and makes more sense?"}, {"name": "interestingness", "question": "Which story is more interesting?"}, {"name": "overall", "question": "Which story do you like better overall?"}], "judgments": 5, "by_majority": false, "consent": "You are invited to compare short stories for research. Some may have been written by a computer, and they have not all been read beforehand.\n\nWe record your answers and how long each takes, and your Prolific ID if you came from Prolific. Answers may be published under a number, never under your name or ID. Taking part is voluntary, and you can stop at any time by closing this page.", "instructions": "You will see a title and two stories. Read both to the end, then answer each question on its own: one story can be better in one way and worse in another. Choose Equal when you cannot tell them apart. Which story comes first means nothing.", "comparisons": [], "max_titles": 0, "pairs_per_rater": 0, "check_every": 0, "lease_minutes": 15, "open_link": true, "alike": false, "hourly_rate": 12.0, "completion_code": "B1C630E0", "seed": 1200772442}',1.79871617183950018884e+09,NULL,0,NULL);
INSERT INTO "studies" VALUES('f2aadb2d0d4b4cdea3c7c4986037dfb1','Reopened','open','abeaddb4455c9aa37ad0b163','{"aspects": [{"name": "fidelity", "question": "Which story keeps better to the title?", "id": "fidelity"}, {"name": "coherence", "question": "Which story holds together and makes more sense?", "id": "coherence"}, {"name": "interestingness", "question": "Which story is more interesting?", "id": "interestingness"}, {"name": "overall", "question": "Which story do you like better overall?", "id": "overall"}], "judgments": 2, "by_majority": false, "consent": "You are invited to compare short stories for research. Some may have been written by a computer, and they have not all been read beforehand.\n\nWe record your answers and how long each takes, and your Prolific ID if you came from Prolific. Answers may be published under a number, never under your name or ID. Taking part is voluntary, and you can stop at any time by closing this page.", "instructions": "You will see a title and two stories. Read both to the end, then answer each question on its own: one story can be better in one way and worse in another. Choose Equal when you cannot tell them apart. Which story comes first means nothing.", "comparisons": [], "max_titles": 0, "pairs_per_rater": 0, "check_every": 0, "lease_minutes": 15, "open_link": true, "alike": false, "hourly_rate": 12.0, "completion_code": "528FC008", "seed": 1208377967}',1.79887211990807819369e+09,1.79887212038991141319e+09,1,NULL);
INSERT INTO "studies" VALUES('b2a2bfd6ddf9487893894f81462569e7','Graded','open','9f139437110258b20ff1991a','{"aspects": [{"name": "overall", "question": "Which is better?", "id": "overall", "graded": true}], "judgments": 2, "by_majority": false, "consent": "You are invited to compare short stories for research. Some may have been written by a computer, and they have not all been read beforehand.\n\nWe record your answers and how long each takes, and your Prolific ID if you came from Prolific. Answers may be published under a number, never under your name or ID. Taking part is voluntary, and you can stop at any time by closing this page.", "instructions": "You will see a title and two stories. Read both to the end, then answer each question on its own: one story can be better in one way and worse in another. Choose Equal when you cannot tell them apart. Which story comes first means nothing.", "comparisons": [], "max_titles": 0, "pairs_per_rater": 0, "check_every": 5, "lease_minutes": 15, "open_link": true, "alike": false, "hourly_rate": 12.0, "completion_code": "58CACDF7", "seed": 75885879, "random_titles": false, "stories_per_title": 0, "reasons": "optional", "ask_first": [{"name": "reads", "question": "Do you read?", "options": ["Yes", "No"]}], "ask_last": [], "practice": [{"title": "Try", "stories": ["Ana tried.", "No."], "answer": "a", "aspect": "", "feedback": "A has a plot."}], "gold": [{"title": "Try", "stories": ["Ana tried.", "No."], "answer": "a", "aspect": "", "feedback": "A has a plot."}], "exclude_failed_checks": 1, "exclude_under_seconds": 0, "primary": ["quagga", "zebrafish", "overall"], "planned": 0, "pay": 1.0, "currency": "\u00a3"}',1.79891016940594482415e+09,1.79891016976182746894e+09,2,NULL);
CREATE TABLE study_events (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	at DOUBLE, 
	kind TEXT NOT NULL, 
	rater TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	counted INTEGER, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_study_events_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "study_events" VALUES(1,'0a51210d606f4eb0af27c6c5e43b2614',1.79871617180727696419e+09,'launched','','',0);
INSERT INTO "study_events" VALUES(2,'f2aadb2d0d4b4cdea3c7c4986037dfb1',1.79887212038991141319e+09,'launched','','',0);
INSERT INTO "study_events" VALUES(3,'f2aadb2d0d4b4cdea3c7c4986037dfb1',NULL,'reopened','','',1);
INSERT INTO "study_events" VALUES(4,'b2a2bfd6ddf9487893894f81462569e7',1.79891016976347804072e+09,'launched','','',0);
INSERT INTO "study_events" VALUES(5,'b2a2bfd6ddf9487893894f81462569e7',1.79891016986294937133e+09,'excluded','r002','declared rule: failed 1 check',2);
CREATE TABLE study_stories (
	id INTEGER NOT NULL, 
	study_id VARCHAR(32) NOT NULL, 
	system TEXT NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	draft_id VARCHAR(32), "plan" JSON, writer TEXT DEFAULT '' NOT NULL, details JSON, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_study_stories_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "study_stories" VALUES(1,'0a51210d606f4eb0af27c6c5e43b2614','zebrafish','Box 0','Ana found box 0. It was shut. The key was lost. Ana gave up.','made up',NULL,NULL,'',NULL);
INSERT INTO "study_stories" VALUES(2,'0a51210d606f4eb0af27c6c5e43b2614','zebrafish','Box 1','Ana found box 1. It was shut. The key was lost. Ana gave up.','made up',NULL,NULL,'',NULL);
INSERT INTO "study_stories" VALUES(3,'0a51210d606f4eb0af27c6c5e43b2614','quagga','Box 0','Ben found box 0. It was shut. The key was lost. Ben gave up.','made up',NULL,NULL,'',NULL);
INSERT INTO "study_stories" VALUES(4,'0a51210d606f4eb0af27c6c5e43b2614','quagga','Box 1','Ben found box 1. It was shut. The key was lost. Ben gave up.','made up',NULL,NULL,'',NULL);
INSERT INTO "study_stories" VALUES(5,'f2aadb2d0d4b4cdea3c7c4986037dfb1','zebrafish','Box 0','Ana 0 found a box. It was shut. The key was lost. Ana left 0.','made up',NULL,'{"storyline": ["box", "shut", "key", "left"]}','',NULL);
INSERT INTO "study_stories" VALUES(6,'f2aadb2d0d4b4cdea3c7c4986037dfb1','quagga','Box 0','Ben 0 found a box. It was shut. The key was lost. Ben left 0.','made up',NULL,'{"storyline": ["box", "shut", "key", "left"]}','',NULL);
INSERT INTO "study_stories" VALUES(7,'b2a2bfd6ddf9487893894f81462569e7','zebrafish','Box 0','Ana 0 found a box. It was shut. The key was lost. Ana left 0.','made up',NULL,NULL,'W0','{"genre": "plain"}');
INSERT INTO "study_stories" VALUES(8,'b2a2bfd6ddf9487893894f81462569e7','zebrafish','Box 1','Ana 1 found a box. It was shut. The key was lost. Ana left 1.','made up',NULL,NULL,'W1','{"genre": "plain"}');
INSERT INTO "study_stories" VALUES(9,'b2a2bfd6ddf9487893894f81462569e7','quagga','Box 0','Ben 0 found a box. It was shut. The key was lost. Ben left 0.','made up',NULL,NULL,'',NULL);
INSERT INTO "study_stories" VALUES(10,'b2a2bfd6ddf9487893894f81462569e7','quagga','Box 1','Ben 1 found a box. It was shut. The key was lost. Ben left 1.','made up',NULL,NULL,'',NULL);
CREATE TABLE suggestions (
	draft_id VARCHAR(32) NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	kind TEXT NOT NULL, 
	text TEXT NOT NULL, 
	instruction TEXT NOT NULL, 
	model TEXT NOT NULL, 
	shown_at DOUBLE NOT NULL, 
	outcome TEXT, 
	answered_at DOUBLE, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_suggestions_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
INSERT INTO "suggestions" VALUES('160d15de264646dd8c8add24f362e031','385f93b6f9c342a8','continue','Then it rained 1 times.','','recorder',1.7989002070117335319e+09,'taken',1.79890020701662969588e+09);
CREATE TABLE summaries (
	draft_id VARCHAR(32) NOT NULL, 
	id INTEGER NOT NULL, 
	scene TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_summaries_draft_id FOREIGN KEY(draft_id) REFERENCES drafts (id) ON DELETE CASCADE
);
INSERT INTO "summaries" VALUES('160d15de264646dd8c8add24f362e031',1,'a6a33578150b','00000000000000000000000000000000','Mira rows home.');
CREATE INDEX ix_drafts_updated_at ON drafts (updated_at);
CREATE INDEX ix_revisions_draft_id ON revisions (draft_id);
CREATE INDEX ix_offers_draft_id ON offers (draft_id);
CREATE INDEX ix_receipts_draft_id ON receipts (draft_id);
CREATE INDEX ix_jobs_draft_id ON jobs (draft_id);
CREATE INDEX ix_drafts_study_id ON drafts (study_id);
CREATE INDEX ix_study_stories_study ON study_stories (study_id);
CREATE INDEX ix_pairs_emptiest ON pairs (study_id, check_kind, filled, number);
CREATE INDEX ix_judgments_rater ON judgments (rater_id, submitted_at);
CREATE INDEX ix_judgments_lease ON judgments (study_id, lease_until);
CREATE INDEX ix_imported_votes_study ON imported_votes (study_id);
CREATE INDEX ix_drafts_guest_id ON drafts (guest_id);
CREATE INDEX ix_drafts_comparison_id ON drafts (comparison_id);
CREATE INDEX ix_comparisons_guest_id ON comparisons (guest_id);
CREATE INDEX ix_suggestions_draft_id ON suggestions (draft_id);
CREATE INDEX ix_summaries_draft_id ON summaries (draft_id);
CREATE INDEX ix_study_events_study ON study_events (study_id);
COMMIT;
