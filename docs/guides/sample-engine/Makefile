EXE = engine

$(EXE): engine.py
	cp engine.py $(EXE) && chmod +x $(EXE)
